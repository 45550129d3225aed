"""Random games from python-chess, for the tests of chess."""

import random

import chess
import chess.pgn


def random_board(seed, plies=80, fen=chess.STARTING_FEN):
    rng, board = random.Random(seed), chess.Board(fen)
    while len(board.move_stack) < plies and not (board.is_game_over() or board.is_repetition()):
        board.push(rng.choice(list(board.legal_moves)))
    return board


def pgn_of(board, **tags):
    game = chess.pgn.Game.from_board(board)
    game.headers.update(tags)
    return game.accept(chess.pgn.StringExporter(columns=80)) + "\n\n"


def names_of(board):
    return [move.uci() for move in board.move_stack]
