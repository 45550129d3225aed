# AlphaZero from random weights: self-play, training and evaluation for each generation, then a report.
#
# `plyground dvc-yaml` writes this file from the stages that Plyground declares.
# DVC runs them depth-first in this order. A stage depends on its code through a file that `prepare` writes.
# `source` is the folder of the Plyground package; change it if that moves.

vars:
  - source: src/plyground

stages:
  track:
    foreach: ${generations}
    do:
      desc: Mirror into MLflow the stages that made this one's inputs.
      cmd: plyground stage track ${key}
      deps:
        - data/${game}/code/track.txt
        - reports/${game}/generations/${item}/evaluation.json
        - reports/${game}/generations/${key}
      params: [game, seed, network, choose, evaluate, selfplay, train, polish, solve, crossover, tracking]
      outs:
        - mlruns/receipts/${game}/${key}.txt:
            cache: false
            persist: true

  prepare:
    desc: Check the parameters, and list the code and the outside files that each stage depends on.
    cmd: plyground stage prepare
    deps:
      - params.yaml
      - ${source}
      - games
    outs:
      - data/${game}/code

  initialise:
    desc: Make generation 0, a network with random weights.
    cmd: plyground stage initialise
    deps:
      - data/${game}/code/initialise.txt
    params: [game, seed, network]
    outs:
      - models/${game}/g00

  solve:
    desc: Find exactly solved positions, on which every generation's errors are counted. Nothing trains on them.
    cmd: plyground stage solve
    deps:
      - data/${game}/code/solve.txt
    params: [game, solve]
    outs:
      - data/${game}/solved.csv

  baselines:
    desc: Play each opponent against the next, which puts them all on one Elo scale.
    cmd: plyground stage baselines
    deps:
      - data/${game}/code/baselines.txt
    params: [game, evaluate.opponents, evaluate.baseline_games]
    outs:
      - reports/${game}/baselines.json

  evaluate_random:
    desc: 'Measure a model: its matches against the opponents, its Elo, and its errors in solved positions.'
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
      desc: Let the parent model play itself.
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
      desc: Train the parent model on the latest generations' games.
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
      desc: 'Measure a model: its matches against the opponents, its Elo, and its errors in solved positions.'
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
    desc: Collect every generation's scores, Elo and error rate.
    cmd: plyground stage improvement
    deps:
      - data/${game}/code/improvement.txt
      - reports/${game}/generations
    params: [game, generations]
    outs:
      - reports/${game}/improvement.json

  choose:
    desc: Choose the last generation as the best model, unless the highest-rated earlier one clearly beats it.
    cmd: plyground stage choose
    deps:
      - data/${game}/code/choose.txt
      - reports/${game}/improvement.json
    params: [game, seed, choose.games, evaluate.simulations, evaluate.proofs, evaluate.c_puct, evaluate.first_play_reduction, evaluate.top_k, evaluate.temperature]
    outs:
      - models/${game}/best
      - models/${game}/best.results.json

  crossover:
    desc: Find how many simulations the best model needs to match plain MCTS.
    cmd: plyground stage crossover
    deps:
      - data/${game}/code/crossover.txt
      - models/${game}/best
    params: [game, seed, crossover, evaluate.c_puct, evaluate.first_play_reduction, evaluate.top_k, evaluate.temperature]
    outs:
      - reports/${game}/crossover.json

  report:
    desc: Write the report, with its plots and warnings.
    cmd: plyground stage report
    deps:
      - data/${game}/code/report.txt
      - reports/${game}/generations
      - reports/${game}/improvement.json
      - reports/${game}/crossover.json
      - models/${game}/best.results.json
    params: [game, seed, network, choose, evaluate, selfplay, train, polish, solve, crossover, generations]
    outs:
      - reports/${game}/report.md
      - reports/${game}/plots
    metrics:
      - reports/${game}/metrics.json

  finish:
    desc: Complete the MLflow run, register the best model, and let it play for the `champion` alias.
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
          persist: true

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
        reports/${game}/plots/training.csv: [train_policy_loss, validation_policy_loss, train_value_loss, validation_value_loss]
  - Results by colour:
      x: generation
      y:
        reports/${game}/plots/selfplay.csv: [first_player_wins, draws, second_player_wins]
