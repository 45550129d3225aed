# The main job: selfplay@g -> train@g -> evaluate@g -> track@g for each generation in params.yaml,
# then the two experiments and the report. `dvc dag evaluate@g01` draws one generation, and
# `dvc dag --collapse-foreach-matrix --mermaid` the whole in outline.
#
# A stage depends on its code through a file in data/GAME/code, which `prepare` fills with the hashes of
# the modules that the stage imports.

vars:
  - source: src/plyground

stages:
  # DVC runs depth-first in file order. With a generation's last stage first in the file, each generation
  # is measured and shown in MLflow before the next one begins.
  track:
    foreach: ${generations}
    do:
      desc: Mirror a generation into MLflow
      cmd: plyground stage track ${key}
      deps:
        - data/${game}/code/track.txt
        - reports/${game}/generations/${item}/evaluation.json
        - reports/${game}/generations/${key}
      params: [game, seed, network, selfplay, train, polish, evaluate, solve, choose, crossover, tracking]
      outs:
        - mlruns/receipts/${game}/${key}.txt:
            cache: false
            persist: true  # or DVC could restore the receipt without filling the store

  prepare:
    desc: Check the parameters and the game, and fingerprint each stage's code
    cmd: plyground stage prepare
    deps:
      - params.yaml
      - games
      - ${source}
    outs:
      - data/${game}/code

  initialise:
    desc: A network with random weights
    cmd: plyground stage initialise
    deps:
      - data/${game}/code/initialise.txt
    params: [game, seed, network]
    outs:
      - models/${game}/g00

  solve:
    desc: Exactly solved positions, for the error rate
    cmd: plyground stage solve
    deps:
      - data/${game}/code/solve.txt
    params: [game, solve]
    outs:
      - data/${game}/solved.csv

  baselines:
    desc: The opponents play each other, which fixes the Elo scale
    cmd: plyground stage baselines
    deps:
      - data/${game}/code/baselines.txt
    params: [game, evaluate.opponents, evaluate.baseline_games]
    outs:
      - reports/${game}/baselines.json

  evaluate_random:
    desc: Measure the random network
    cmd: plyground stage evaluate g00
    deps:
      - data/${game}/code/evaluate.txt
      - models/${game}/g00
      - data/${game}/solved.csv
      - reports/${game}/baselines.json
    params: [game, seed, evaluate]
    outs:
      - reports/${game}/generations/g00/evaluation.json

  selfplay:
    foreach: ${generations}
    do:
      desc: The parent plays itself
      cmd: plyground stage selfplay ${key}
      deps:
        - data/${game}/code/selfplay.txt
        - models/${game}/${item}
      params: [game, seed, selfplay, polish]
      outs:
        - data/${game}/${key}
        - reports/${game}/generations/${key}/selfplay.json
        - reports/${game}/generations/${key}/sample_games.txt

  train:
    foreach: ${generations}
    do:
      desc: Train on the replay window. Its older games reach this stage through the parent, which learnt them.
      cmd: plyground stage train ${key}
      deps:
        - data/${game}/code/train.txt
        - data/${game}/${key}
        - models/${game}/${item}
      params: [game, seed, train, polish]
      outs:
        - models/${game}/${key}
        - reports/${game}/generations/${key}/train.json

  evaluate:
    foreach: ${generations}
    do:
      desc: Matches against the opponents, and the error rate on solved positions
      cmd: plyground stage evaluate ${key}
      deps:
        - data/${game}/code/evaluate.txt
        - models/${game}/${key}
        - data/${game}/solved.csv
        - reports/${game}/baselines.json
      params: [game, seed, evaluate]
      outs:
        - reports/${game}/generations/${key}/evaluation.json

  improvement:
    desc: "Experiment (i): every generation's win rates, Elo and error rate"
    cmd: plyground stage improvement
    deps:
      - data/${game}/code/improvement.txt
      - reports/${game}/generations
    params: [game, generations]
    outs:
      - reports/${game}/improvement.json

  choose:
    desc: Choose the best model
    cmd: plyground stage choose
    deps:
      - data/${game}/code/choose.txt
      - reports/${game}/improvement.json
    params: [game, seed, choose.games, evaluate.simulations, evaluate.proofs,
             evaluate.c_puct, evaluate.first_play_reduction, evaluate.top_k, evaluate.temperature]
    outs:
      - models/${game}/best
      - models/${game}/best.results.json

  crossover:
    desc: "Experiment (ii): the simulations at which the best model matches plain MCTS"
    cmd: plyground stage crossover
    deps:
      - data/${game}/code/crossover.txt
      - models/${game}/best
    params: [game, seed, crossover,
             evaluate.c_puct, evaluate.first_play_reduction, evaluate.top_k, evaluate.temperature]
    outs:
      - reports/${game}/crossover.json

  report:
    desc: The report, with its plots and warnings
    cmd: plyground stage report
    deps:
      - data/${game}/code/report.txt
      - reports/${game}/generations
      - reports/${game}/improvement.json
      - reports/${game}/crossover.json
      - models/${game}/best.results.json
    params: [game, seed, network, selfplay, train, polish, evaluate, solve, choose, crossover, generations]
    outs:
      - reports/${game}/report.md
      - reports/${game}/plots
    metrics:
      - reports/${game}/metrics.json

  finish:
    desc: Complete the MLflow run, register the best model, and let it play for the title
    cmd: plyground stage finish
    deps:
      - data/${game}/code/finish.txt
      - mlruns/receipts/${game}
      - reports/${game}/report.md
      - reports/${game}/plots
      - reports/${game}/metrics.json
    params: [game, tracking]
    outs:
      - mlruns/receipts/${game}.txt:
          cache: false
          persist: true  # or DVC could restore the receipt without filling the store

plots:
  - Elo:
      x: generation
      y:
        reports/${game}/plots/elo.csv: [elo, elo_low, elo_high]
  - Error rate:
      x: generation
      y:
        reports/${game}/plots/error_rate.csv: [network_error, search_error]
  - Losses:
      x: generation
      y:
        reports/${game}/plots/training.csv:
          [train_policy_loss, validation_policy_loss, train_value_loss, validation_value_loss]
  - Results by colour:
      x: generation
      y:
        reports/${game}/plots/selfplay.csv: [first_player_wins, draws, second_player_wins]
