# The settings of a run. After a change, `dvc repro` runs only the stages that it affects.
# Presets: `make repro PRESET=quick`, or `plyground preset NAME`.

game: connect4                    # connect4, othello6, othello8, go9, chess, or NAME for your own games/NAME.py
seed: 1                           # the same seed gives the same run, on one kind of CPU with the same workers

network:
  kind: resnet                    # resnet or transformer
  blocks: 4
  channels: 32
  attention_heads: 2              # transformer only; must divide channels
  heads: dense                    # dense fits any game; cells is smaller, for a game whose moves are cells; routes for chess
  value: tanh                     # or wdl: win, draw and loss
  policy: true                    # false learns the value alone
  encoding: null                  # which of the game's input planes to use; null is its first

selfplay:
  games: 1300                     # each generation
  simulations: 32                 # each move
  search: puct                    # or gumbel, which needs no c_puct, noise or temperature
  quick_share: 0.0                # the share of moves that get a quick search, and teach no policy
  quick_simulations: 8            # for each of those
  reuse_tree: true                # puct only: a search starts from what the last one found
  precision: auto                 # int8, or float16 on a GPU, if it agrees with float32; or name one of the three
  c_puct: 0.796                   # exploration: higher trusts the priors for longer
  first_play_reduction: 0.1       # an untried move is worth its parent less this; null: it is worth a draw
  proofs: true                    # pass certain wins, draws and losses up the tree
  top_k: null                     # search only this many of the highest priors; null searches all
  noise_weight: 0.25              # the share of the root's priors given to Dirichlet noise
  noise_alpha: 1.0                # lower puts the noise on fewer moves; about 10 / legal moves
  temperature: 0.527              # moves are drawn in proportion to visits^(1/T); 0 is the most visited
  temperature_plies: 6            # for this many searched plies of a game
  late_temperature: 0.3           # and this after them
  temperature_decay: 0.97         # each generation multiplies both temperatures by this
  random_opening_share: 0.8       # the share of games that begin with random moves, which are not learnt
  random_opening_plies: 12        # from 1 up to this many

train:
  window: 2                       # train on the games of this many generations,
  window_growth: 0.25             # plus this many for each generation so far,
  max_window: 10                  # up to this many
  samples_per_position: 4.0       # samples trained for each new position
  merge_repeats: true             # average the targets of a position that occurs more than once
  augment: true                   # show each sample under a random symmetry of the board
  search_value_share: 0.12        # 0: the value target is the outcome; more blends in each later search's value
  validation_share: 0.04          # whole games that are never trained on
  batch_size: 256
  optimiser: muon                 # or adamw, with a fifth of these learning rates
  learning_rate: 0.02             # the peak in generation 1; within a generation it falls along a cosine
  final_learning_rate: 0.003      # the peak falls along a cosine to this,
  schedule_generations: 12        # by this generation, and then stays there
  weight_decay: 0.05
  value_loss_weight: 2.0          # the policy loss has weight 1
  ownership_loss_weight: 1.0      # with cell heads, where the game has it: learn whose each cell will be
  gradient_clip: 1.0              # the largest norm of the gradient
  devices: 1                      # more than 1 shares each batch among so many GPUs or CPU processes, by DDP
  precision: 32-true              # or bf16-mixed or 16-mixed; models are saved and played in 32 bits

polish:                           # the late generations of a long run work on the network's own choice of move
  from_generation: 25             # null is never
  simulations: 200                # from then on, self-play has at least this many,
  value_loss_weight: 0.25         # and training has this weight

evaluate:                         # experiment (i), for every generation
  simulations: 32                 # this and the next five say how a model plays whenever it is measured
  c_puct: 0.77
  first_play_reduction: 0.1
  top_k: null
  temperature: 0.0
  proofs: false                   # off, so that the curves measure the network
  opponents: [rollout:sims=100, rollout:sims=1000, rollout:sims=10000]  # weakest first; the first is 0 Elo
  games: 100                      # against each opponent
  baseline_games: 400             # between neighbouring opponents, once, to fix the Elo scale
  extra_rungs: 2                  # a model that scores over 90% against the last opponent meets up to so many stronger ones
  openings: null                  # a file of move lists, EPD or PGN; null draws four random plies that are no forced win

solve:                            # ground truth for the error rate; Connect Four brings its own 1,500 positions
  positions: 1000                 # endgames in which the choice of move changes the result
  plies_from_end: 14              # at most; each further ply takes about twice as long to solve

choose:
  games: 200                      # the last generation is `best`, unless an earlier one clearly beats it
  champion_games: 400             # `best` takes MLflow's `champion` alias only by clearly winning these

crossover:                        # experiment (ii): the simulations that match plain MCTS, proofs off
  rollouts: [100, 1000, 10000]
  games: 200                      # at each of 1, 2, 4, ... simulations
  max_simulations: 512
  seconds: []                     # also play matches at each of these equal thinking times a move

sweep:                            # for `plyground sweep`; no stage of the main job reads it
  study: play                     # play or training
  storage: null                   # such as postgresql://USER@HOST/DATABASE; null is SQLite in mlruns/
  play:                           # tunes how a trained model plays: the search keys of `evaluate`
    model: default                # a shipped model, a folder or a models:/ URI
    opponent: rollout:sims=3000
    trials: 30
    games: 200                    # each trial
    finalists: 3                  # they and the current setting play again, on fresh openings,
    confirmation_games: 1200      # this many games each
    space:                        # KEY: {low, high, scale: linear or log} or {choices: [...]}; null leaves it out
      c_puct: {low: 0.3, high: 6, scale: log}
      temperature: {low: 0, high: 0.6}
      simulations: {low: 4, high: 128, scale: log}
  training:                       # tunes the loop; --grid uses these too
    generations: 4                # each trial is a short run of this many (or the run's own, if fewer),
    compute: 500000               # and of this many network evaluations plus training samples in all
    opponent: rollout:sims=300
    trials: 14
    games: 200                    # each time a trial is measured
    finalists: 2                  # they and the current setting train again,
    confirmation_seeds: 5         # from this many fresh seeds each,
    confirmation_games: 600       # and each of those models plays this many games
    space:                        # any key of network, selfplay or train, such as train.learning_rate
      c_puct: {low: 0.5, high: 4, scale: log}
      temperature: {low: 0.3, high: 2}
      simulations: {low: 6, high: 64, scale: log}

workers: 0                        # processes for games and trials, and threads for training; 0 is one a core
cluster: null                     # a running Ray cluster's HOST:PORT, whose cores are used instead
device: auto                      # auto (CUDA if there is one), cpu, cuda or mps
cache_megabytes: 64               # each self-play worker's evaluation cache; 0 turns it off
tracking:
  uri: null                       # such as http://HOST:5000, databricks or a database URL; null is SQLite in mlruns/
  experiment: null                # null is the game's name
  run_name: null                  # null is made from the network and the run's hash; a DVC experiment has its own

# Each generation and its parent; g00 is the random network. Add a line to train further.
generations:
  g01: g00
  g02: g01
  g03: g02
  g04: g03
  g05: g04
  g06: g05
  g07: g06
