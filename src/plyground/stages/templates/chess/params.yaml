# The settings of a chess run. After a change, `dvc repro` runs only the stages that it affects.
# Presets: `plyground preset NAME`, with default, quick, nnue, hybrid, resnet, knightmare or style.

pipeline: chess
seed: 1

stockfish:
  command: stockfish              # any UCI engine; looked for on the PATH and in /usr/games
  timeout: 60                     # seconds for a search, after which it is started again

data:
  files: []                       # PGN, label files, folders or archives
  min_rating: null                # for both players
  max_rating: null
  min_time: null                  # a player's seconds for 40 moves: 3+2 is 260
  max_time: null
  player: null                    # keep only this player's games, and learn only this player's moves
  result: any                     # any, known, played (not on time or by forfeit) or scored (ended by the rules)
  evaluation_side: white          # whose side a table's evaluations are from: white or mover
  evaluation_unit: auto           # or centipawns, pawns, or value (from -1 to 1)

generate:                         # Stockfish plays itself, and each of its searches is a label
  games: 8000                     # about 67 positions each; they are mixed with your files' games
  depth: 5
  opening_plies: 8                # each game opens with up to this many random moves,
  random_move_share: 0.03         # and has this share of them later

label:                            # Stockfish names the best move and the value in your files' positions
  games: 18000                    # at most, spread evenly; only these are trained on. With 0, all are, as they came
  depth: 5

parent: null                      # a model to fine-tune, whose network then takes the place of the next section

network:
  kind: nnue                      # nnue, resnet or transformer
  blocks: 3                       # not for an nnue
  channels: 64                    # an nnue's width
  attention_heads: 2              # transformer only
  heads: routes
  value: tanh                     # or wdl: win, draw and loss
  policy: true                    # false learns the value alone; an nnue never has a policy
  encoding: views                 # views for an nnue; else pieces (17 planes), context (20) or history (68)

train:
  samples: 100000000              # it stops at so many samples,
  epochs: 20                      # or so many for each position, whichever is fewer
  target: engine                  # or played: the moves of your files' players, even where Stockfish disagrees
  engine_value_share: 0.8         # of a position's value target; the rest comes from how the game went on
  validation_share: 0.02          # whole games that are never trained on
  batch_size: 2048
  learning_rate: 0.003            # AdamW's peak; it falls along a cosine
  weight_decay: 0.3
  value_loss_weight: 10           # the policy loss has weight 1
  gradient_clip: 1.0
  precision: 32-true              # or bf16-mixed or 16-mixed

book:
  plies: 20
  min_games: 2                    # a line is followed for as long as this many games played it

elo:                              # against Stockfish's UCI_Elo, with no book
  player: alphabeta               # how the model plays
  games: 40                       # 0 measures nothing
  seconds: 0.05                   # a move, for both sides
  levels: []                      # with none, each of five rounds is played near the rating so far
  via: []                         # for a model below Stockfish's range: a chain of players that leads up to it

choose:
  champion_games: 40              # the model takes MLflow's `champion` alias only by clearly winning these

workers: 0                        # processes for games and labels; 0 is one a core
cluster: null                     # a running Ray cluster's HOST:PORT; each node needs Stockfish
device: auto                      # for training: auto (CUDA if there is one), cpu, cuda or mps
cache_megabytes: 64
tracking:
  uri: null                       # null is SQLite in this folder's mlruns/
  experiment: null                # null is chess
  run_name: null
