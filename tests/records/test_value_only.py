"""Positions that have an evaluation and no move, on their way through training."""

import json
from dataclasses import replace

import pytest
import torch
from chess_oracle import random_board

from plyground import UserError
from plyground.formats.books import BookSettings, build_book
from plyground.games.position import start_position
from plyground.learning.accuracy import top_1_accuracy
from plyground.learning.export import random_model
from plyground.learning.losses import move_loss
from plyground.learning.settings import SupervisedSettings
from plyground.learning.supervised import train_on_records
from plyground.networks.kinds import NetworkSettings
from plyground.records.examples import examples_from
from plyground.records.record import GameRecord
from plyground.records.shards import write_shards

SMALL = NetworkSettings(blocks=1, channels=16, encoding="pieces", heads="routes")


def test_they_do_not_dilute_the_policy_loss():
    logits = torch.tensor([[1.0, 2.0], [5.0, 0.0]])
    policies = torch.tensor([[1.0, 0.0], [0.0, 0.0]])
    assert move_loss(logits, policies) == torch.nn.functional.cross_entropy(logits[:1], policies[:1])
    assert move_loss(logits[1:], policies[1:]) == 0


def test_their_placeholder_is_never_imitated_or_put_in_a_book(chess, tmp_path):
    record = GameRecord.of_value(start_position(chess), 0.1)
    labelled = replace(record, source="file", policy_moves=[[record.moves[0] + 1]], policy_visits=[[1]])
    assert labelled.as_played().policy_moves == labelled.policy_moves
    write_shards(tmp_path / "records", chess, [record])
    assert build_book(chess, [tmp_path / "records"], BookSettings(min_games=1), tmp_path / "book")["positions"] == 0


def test_top_1_accuracy_leaves_them_out(chess):
    def examples_of(records):
        return examples_from(chess, "pieces", records, 0, legal_only=True)

    model = random_model(chess, SMALL, seed=0)
    valued = GameRecord.of_value(start_position(chess), 0.1)
    every_move = [GameRecord() for _ in range(20)]
    for record, move in zip(every_move, start_position(chess).legal_moves.tolist(), strict=True):
        record.add_played_move(move)
    assert top_1_accuracy(model, [valued, *every_move], examples_of) == top_1_accuracy(model, every_move, examples_of)
    for records in ([], [valued]):
        with pytest.raises(UserError, match="teach no move"):
            top_1_accuracy(model, records, examples_of)


@pytest.mark.slow
def test_a_network_learns_their_values_and_claims_no_accuracy(chess, tmp_path):
    positions = [start_position(chess, random_board(seed, 6).fen()) for seed in range(200)]
    write_shards(tmp_path / "records", chess, [GameRecord.of_value(position, 0.7) for position in positions])
    settings = SupervisedSettings(samples=1600, batch_size=16, validation_share=0.1, target="played")
    parent = random_model(chess, SMALL, seed=0)
    figures = train_on_records(chess, parent, [tmp_path / "records"], settings, 0, "cpu", tmp_path / "model")
    assert (figures["held_out"], figures["best"]["validation_policy_loss"]) == ({}, 0)
    assert figures["best"]["validation_value_loss"] < 0.05
    assert json.dumps(figures, allow_nan=False)
