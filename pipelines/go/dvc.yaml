# 9x9 Go: games -> cloning -> PPO -> PPO interleaved with cloning -> distillation -> duels -> ladder -> report.
# This folder is a DVC project of its own, with its own outputs and MLflow store.

vars:
  - source: ../../src/plyground

stages:
  # DVC runs depth-first in file order. With this first, each model is shown in MLflow as soon as it is trained.
  track:
    foreach: [clone, ppo, interleaved, distil, scratch]
    do:
      desc: Mirror a training stage into MLflow
      cmd: plyground stage track ${item}
      deps:
        - data/go9/code/track.txt
        - reports/go9/training/${item}.json
      params: [seed, gnugo, data, network, clone, ppo, interleaved, scratch, distil,
             selfplay, train, evaluate, choose, ladder, tracking]
      outs:
        - mlruns/receipts/go9/${item}.txt:
            cache: false
            persist: true  # or DVC could restore the receipt without filling the store

  prepare:
    desc: Check the parameters, and fingerprint each stage's code, the user's files and GNU Go
    cmd: plyground stage prepare
    always_changed: true  # `data.files` and GNU Go lie outside the project
    deps:
      - params.yaml
      - ${source}
    outs:
      - data/go9/code

  games:
    desc: The user's SGF, or else GNU Go against itself
    cmd: plyground stage games
    deps:
      - data/go9/code/games.txt
    params: [seed, gnugo, data]
    outs:
      - data/go9/games
      - reports/go9/games.json

  clone:
    desc: Behavioural cloning
    cmd: plyground stage clone
    deps:
      - data/go9/code/clone.txt
      - data/go9/games
    params: [seed, data.validation_share, network, clone]
    outs:
      - models/go9/random
      - models/go9/glimpse
      - models/go9/early
      - models/go9/cloned
      - reports/go9/training/clone.json

  ppo:
    desc: PPO, from the cloned network
    cmd: plyground stage reinforce ppo
    deps:
      - data/go9/code/reinforce.txt
      - data/go9/games
      - models/go9/cloned
    params: [seed, data.validation_share, ppo]
    outs:
      - models/go9/ppo
      - reports/go9/training/ppo.json

  interleaved:
    desc: PPO interleaved with cloning
    cmd: plyground stage reinforce interleaved
    deps:
      - data/go9/code/reinforce.txt
      - data/go9/games
      - models/go9/ppo
    params: [seed, data.validation_share, interleaved]
    outs:
      - models/go9/interleaved
      - reports/go9/training/interleaved.json

  distil:
    desc: The network learns what its own search found
    cmd: plyground stage distil
    deps:
      - data/go9/code/distil.txt
      - models/go9/interleaved
    params: [seed, distil, selfplay, train]
    outs:
      - data/go9/distil
      - models/go9/distilled
      - reports/go9/training/distil.json

  scratch:
    desc: PPO from random weights, for comparison
    cmd: plyground stage reinforce scratch
    deps:
      - data/go9/code/reinforce.txt
      - data/go9/games
      - models/go9/random
    params: [seed, data.validation_share, scratch]
    outs:
      - models/go9/scratch
      - reports/go9/training/scratch.json

  duels:
    desc: The methods head to head, and the champion
    cmd: plyground stage duels
    deps:
      - data/go9/code/duels.txt
      - models/go9/random
      - models/go9/scratch
      - models/go9/cloned
      - models/go9/ppo
      - models/go9/interleaved
      - models/go9/distilled
    params: [seed, evaluate, choose.round_robin_games, choose.games]
    outs:
      - models/go9/best
      - reports/go9/duels.json

  methods:
    desc: Each method against GNU Go
    cmd: plyground stage ladder methods
    deps:
      - data/go9/code/ladder.txt
      - models/go9/cloned
      - models/go9/ppo
      - models/go9/interleaved
      - models/go9/distilled
    params: [seed, gnugo, evaluate, ladder.methods]
    outs:
      - reports/go9/ladder/methods.json
      - reports/go9/ladder/methods

  checkpoints:
    desc: The weaker models against GNU Go
    cmd: plyground stage ladder checkpoints
    deps:
      - data/go9/code/ladder.txt
      - models/go9/random
      - models/go9/glimpse
      - models/go9/early
      - models/go9/scratch
    params: [seed, gnugo, evaluate, ladder.checkpoints]
    outs:
      - reports/go9/ladder/checkpoints.json
      - reports/go9/ladder/checkpoints

  ladder:
    foreach: [alone, search, levels, top]
    do:
      desc: The champion against GNU Go
      cmd: plyground stage ladder ${item}
      deps:
        - data/go9/code/ladder.txt
        - models/go9/best
      params: [seed, gnugo, evaluate, "ladder.${item}"]
      outs:
        - reports/go9/ladder/${item}.json
        - reports/go9/ladder/${item}

  report:
    desc: The report, and each model's measured results
    cmd: plyground stage report
    deps:
      - data/go9/code/report.txt
      - reports/go9/games.json
      - reports/go9/training
      - reports/go9/duels.json
      - reports/go9/ladder
    params: [seed, gnugo, data, network, clone, ppo, interleaved, scratch, distil, selfplay, train, evaluate, choose, ladder]
    outs:
      - reports/go9/report.md
      - reports/go9/plots
      - models/go9/best.results.json
      - models/go9/timeline.json
    metrics:
      - reports/go9/metrics.json

  finish:
    desc: Complete the MLflow run, register the champion, and let it play for the title
    cmd: plyground stage finish
    deps:
      - data/go9/code/finish.txt
      - mlruns/receipts/go9
      - reports/go9/report.md
      - reports/go9/plots
      - reports/go9/metrics.json
    params: [tracking]
    outs:
      - mlruns/receipts/go9.txt:
          cache: false
          persist: true  # or DVC could restore the receipt without filling the store

plots:
  - Cloning:
      x: step
      y:
        reports/go9/plots/cloning.csv: [validation_top_1, validation_value_loss]
  - Score by level:
      x: level
      y:
        reports/go9/plots/levels.csv: [score, score_low, score_high]
