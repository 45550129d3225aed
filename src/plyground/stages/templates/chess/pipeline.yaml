# Chess: games -> labels -> training -> book -> Elo -> report.
# This folder is a DVC project of its own, with its own outputs and MLflow store.

vars:
  - source: ../../src/plyground

stages:
  # DVC runs depth-first in file order. With this first, the model is shown in MLflow as soon as it is trained.
  track:
    desc: Mirror the training into MLflow
    cmd: plyground stage track
    deps:
      - data/chess/code/track.txt
      - reports/chess/train.json
    params: [seed, stockfish, data, generate, label, parent, network, train, book, elo, choose, tracking]
    outs:
      - mlruns/receipts/chess/train.txt:
          cache: false
          persist: true  # or DVC could restore the receipt without filling the store

  prepare:
    desc: Check the parameters, and fingerprint each stage's code, the user's files, the parent and Stockfish
    cmd: plyground stage prepare
    always_changed: true  # `data.files`, `parent` and Stockfish lie outside the project
    deps:
      - params.yaml
      - ${source}
    outs:
      - data/chess/code

  games:
    desc: The user's games and labels
    cmd: plyground stage games
    deps:
      - data/chess/code/games.txt
    params: [data]
    outs:
      - data/chess/games
      - reports/chess/games.json

  generate:
    desc: Stockfish against itself
    cmd: plyground stage generate
    deps:
      - data/chess/code/generate.txt
    params: [seed, generate]
    outs:
      - data/chess/generate
      - reports/chess/generate.json

  label:
    desc: Stockfish's best move and value for the user's games
    cmd: plyground stage label
    deps:
      - data/chess/code/label.txt
      - data/chess/games
    params: [label]
    outs:
      - data/chess/label
      - reports/chess/label.json

  train:
    desc: Train a new network, or fine-tune the parent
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
    desc: The opening book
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
    desc: The model against Stockfish
    cmd: plyground stage elo
    deps:
      - data/chess/code/elo.txt
      - models/chess/best
    params: [seed, elo]
    outs:
      - reports/chess/elo.json
      - reports/chess/elo.pgn

  report:
    desc: The report, and the model's measured results
    cmd: plyground stage report
    deps:
      - data/chess/code/report.txt
      - reports/chess/games.json
      - reports/chess/generate.json
      - reports/chess/label.json
      - reports/chess/train.json
      - reports/chess/book.json
      - reports/chess/elo.json
    params: [seed, stockfish, data, generate, label, parent, network, train, book, elo, choose]
    outs:
      - reports/chess/report.md
      - reports/chess/plots
      - models/chess/best.results.json
    metrics:
      - reports/chess/metrics.json

  finish:
    desc: Complete the MLflow run, register the model, and let it play for the title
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
          persist: true  # or DVC could restore the receipt without filling the store

plots:
  - Training:
      x: step
      y:
        reports/chess/plots/training.csv: [train_value_loss, validation_value_loss]
