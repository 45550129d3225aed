# The settings of a Go run. After a change, `dvc repro` runs only the stages that it affects.
# Presets: `plyground preset NAME`, with default, quick or full.

pipeline: go
seed: 1

gnugo:
  command: gnugo                  # looked for on the PATH and in /usr/games
  timeout: 60                     # seconds for a move, after which it is started again

data:
  files: []                       # SGF files, folders or archives; with none, GNU Go plays itself
  min_rating: null                # for both players of a file's game: a number, or a rank such as 3k
  max_rating: null
  result: any                     # any, known, played (not on time or by forfeit) or scored
  games: 600                      # without files: GNU Go plays this many,
  level: 1                        # at this level
  validation_share: 0.04          # whole games that are never trained on

network:
  kind: resnet                    # resnet or transformer
  blocks: 4
  channels: 32
  attention_heads: 2              # transformer only
  heads: cells                    # dense would double the parameters
  encoding: null

clone:                            # learn the moves that were played, and the results
  samples: 150000
  batch_size: 128
  learning_rate: 0.004            # AdamW's peak; it falls along a cosine
  weight_decay: 0.05
  value_loss_weight: 0.5          # the policy loss has weight 1
  ownership_loss_weight: 1.0      # for games that were played out
  gradient_clip: 1.0
  precision: 32-true              # or bf16-mixed or 16-mixed

ppo:                              # the cloned network plays without search, and learns from the results
  moves: 20000                    # new moves of the learner's, in all
  games: 48                       # each update
  epochs: 4                       # passes over an update's moves
  clip: 0.2                       # how far a move's probability may gainfully change in one update
  discount: 1.0                   # gamma; below 1, the value is no longer a chance of winning
  gae_lambda: 0.9
  entropy_weight: 0.01
  past_opponent_share: 0.25       # of the games; in the others the learner plays both sides
  freeze_every: 5                 # updates between new frozen opponents,
  past_opponents: 8               # of which the latest so many are kept
  cloning_share: 0.0              # batches of cloning for each batch of PPO,
  cloning_weight: 0.3             # and the weight of their loss
  batch_size: 256
  learning_rate: 0.00025
  weight_decay: 0.0
  value_loss_weight: 1.0
  ownership_loss_weight: 1.0
  gradient_clip: 1.0
  precision: 32-true

interleaved:                      # carries on from that model. It takes the keys of `ppo`, with the same defaults
  moves: 20000
  cloning_share: 0.25

scratch:                          # PPO from random weights, for comparison. So does this
  moves: 10000
  learning_rate: 0.001

distil:                           # the network learns what its own search found
  rounds: 2                       # of `selfplay` and `train`, which take any key of the main job's

selfplay:
  games: 60                       # each round
  simulations: 32
  search: gumbel                  # 32 visits say too little about 82 moves; Gumbel's target weighs them all
  random_opening_share: 0.3
  random_opening_plies: 4

train:
  optimiser: muon
  value_loss_weight: 1.0
  window: 3
  window_growth: 0.5
  max_window: 4
  samples_per_position: 3.0
  search_value_share: 0.15
  learning_rate: 0.004
  final_learning_rate: 0.002
  schedule_generations: 6

evaluate:                         # how a model searches when it is measured
  simulations: 16                 # in matches for the title; each exam has its own
  c_puct: 1.0
  first_play_reduction: 0.1
  top_k: null
  temperature: 0.0                # in matches for the title; each protocol has its own
  proofs: true

choose:
  round_robin_games: 100          # between each two methods, the networks alone
  games: 60                       # for the title: so many alone and so many with search, won clearly in all
  champion_games: 200             # the winner takes MLflow's `champion` alias only by clearly winning these

ladder:                           # exams against GNU Go. One simulation is the network alone; games are for each model
  methods: {protocol: reference, simulations: 1, levels: [1, 3, 5, 8], games: 16}
  checkpoints: {protocol: reference, simulations: 1, levels: [1, 3, 5, 8], games: 8}  # the weaker models
  alone: {protocol: reference, simulations: 1, levels: [1, 3, 5, 8], games: 32}       # the last four: the champion
  search: {protocol: reference, simulations: 100, levels: [1, 3, 5, 8], games: 16}
  levels: {protocol: strict, simulations: 1, levels: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], games: 60}
  top: {protocol: strict, simulations: 400, levels: [10], games: 6}

workers: 0                        # processes for games; 0 is one a core
cluster: null                     # a running Ray cluster's HOST:PORT; each node needs GNU Go
device: auto                      # auto (CUDA if there is one), cpu, cuda or mps
cache_megabytes: 64
tracking:
  uri: null                       # null is SQLite in this folder's mlruns/
  experiment: null                # null is go9
  run_name: null
