# Chess: a network learns from games and from the labels of Stockfish, which must be installed.
#
# `plyground dvc-yaml` writes this file from the stages that Plyground declares.
# DVC runs them depth-first in this order. A stage depends on its code through a file that `prepare` writes.
# `source` is the folder of the Plyground package; change it if that moves.

vars:
  - source: ../../src/plyground

stages:
  track:
    desc: Mirror into MLflow the stages that made this one's inputs.
    cmd: plyground stage track
    deps:
      - data/chess/code/track.txt
      - reports/chess/train.json
    params: [seed, network, choose, stockfish, data, generate, label, parent, train, book, elo, tracking]
    outs:
      - mlruns/receipts/chess/train.txt:
          cache: false
          persist: true

  prepare:
    desc: Check the parameters, and list the code and the outside files that each stage depends on.
    cmd: plyground stage prepare
    always_changed: true
    deps:
      - params.yaml
      - ${source}
    outs:
      - data/chess/code

  games:
    desc: Import the user's games and labels.
    cmd: plyground stage games
    deps:
      - data/chess/code/games.txt
    params: [data]
    outs:
      - data/chess/games
      - reports/chess/games.json

  generate:
    desc: Let the engine play itself, and keep each of its searches as a label.
    cmd: plyground stage generate
    deps:
      - data/chess/code/generate.txt
    params: [seed, generate]
    outs:
      - data/chess/generate
      - reports/chess/generate.json

  label:
    desc: Let the engine name the best move and the value of each position in the user's games.
    cmd: plyground stage label
    deps:
      - data/chess/code/label.txt
      - data/chess/games
    params: [label]
    outs:
      - data/chess/label
      - reports/chess/label.json

  train:
    desc: Train a new network on the records, or fine-tune the parent.
    cmd: plyground stage train
    deps:
      - data/chess/code/train.txt
      - data/chess/games
      - data/chess/generate
      - data/chess/label
    params: [seed, label.games, network, train]
    outs:
      - models/chess/best
      - reports/chess/train.json

  book:
    desc: Build an opening book from the user's games, or else from the engine's.
    cmd: plyground stage book
    deps:
      - data/chess/code/book.txt
      - data/chess/games
      - data/chess/generate
    params: [book]
    outs:
      - models/chess/book.json
      - reports/chess/book.json

  elo:
    desc: Rate the model against the engine, with the book off.
    cmd: plyground stage elo
    deps:
      - data/chess/code/elo.txt
      - models/chess/best
    params: [seed, elo]
    outs:
      - reports/chess/elo.json
      - reports/chess/elo.pgn

  report:
    desc: Write the report, and the model's measured results.
    cmd: plyground stage report
    deps:
      - data/chess/code/report.txt
      - reports/chess/games.json
      - reports/chess/generate.json
      - reports/chess/label.json
      - reports/chess/train.json
      - reports/chess/book.json
      - reports/chess/elo.json
    params: [seed, network, choose, stockfish, data, generate, label, parent, train, book, elo]
    outs:
      - reports/chess/report.md
      - reports/chess/plots
      - models/chess/best.results.json
    metrics:
      - reports/chess/metrics.json

  finish:
    desc: Complete the MLflow run, register the best model, and let it play for the `champion` alias.
    cmd: plyground stage finish
    deps:
      - data/chess/code/finish.txt
      - mlruns/receipts/chess
      - reports/chess/report.md
      - reports/chess/plots
      - reports/chess/metrics.json
    params: [tracking]
    outs:
      - mlruns/receipts/chess.txt:
          cache: false
          persist: true

plots:
  - Training:
      x: step
      y:
        reports/chess/plots/training.csv: [train_value_loss, validation_value_loss]
