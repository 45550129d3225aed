"""Records on their way through shards and replay into examples."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import FIXTURES, random_game

from plyground import UserError
from plyground.records.examples import Examples, examples_from
from plyground.records.record import GameRecord
from plyground.records.replay import half_bits, plies_of, value_targets
from plyground.records.shards import read_shard, write_shard
from plyground.records.statistics import game_statistics


def record_of(end, values=None):
    """A record whose policy is the move played."""
    record = GameRecord()
    for move, value in zip(end.moves, values or [0.0] * len(end.moves), strict=True):
        record.add_searched_move(move, {move: 5}, value)
    record.finish(end)
    return record


def test_shards_round_trip(connect4, tmp_path):
    records = [record_of(random_game(connect4, seed)[-1]) for seed in range(5)] + [GameRecord()]
    records[-1].add_unlabelled_move(3)
    write_shard(tmp_path / "games.parquet", connect4, records)
    assert read_shard(tmp_path / "games.parquet", connect4) == records


def test_format_1_records_still_open(connect4):
    records = read_shard(FIXTURES / "records_v1.parquet", connect4)
    assert len(records) == 4
    for record in records:
        end = connect4.position("".join(str(move + 1) for move in record.moves))
        assert end.finished
        assert record.result == record_of(end).result
    assert len(examples_from(connect4, "stones", records, 0.2)) == sum(sum(record.weights) for record in records)


def test_bad_shards_get_one_message(connect4, othello6, tmp_path):
    path = tmp_path / "games.parquet"
    write_shard(path, connect4, [record_of(random_game(connect4, 0)[-1])])
    whole, table = path.read_bytes(), pq.read_table(path)
    with pytest.raises(UserError, match="holds games of connect4, not othello6"):
        read_shard(path, othello6)
    for content in (b"", whole[: len(whole) // 2], whole[:30] + bytes(20) + whole[50:]):
        path.write_bytes(content)
        with pytest.raises(UserError, match="cut short or damaged"):
            read_shard(path, connect4)
    for metadata, message in (({}, "does not hold"), ({"format_version": "99"}, "Upgrade")):
        pq.write_table(table.replace_schema_metadata(metadata), path)
        with pytest.raises(UserError, match=message):
            read_shard(path, connect4)


@pytest.mark.parametrize("field", ["moves", "policy_moves", "weights"])
def test_a_record_that_breaks_the_rules_is_refused(connect4, field):
    record = record_of(connect4.position("1212121"))
    getattr(record, field)[-1:] = {"moves": [9], "policy_moves": [[9]], "weights": []}[field]
    with pytest.raises(UserError, match="recorded game"):
        examples_from(connect4, "stones", [record], 0)


def test_value_targets_are_for_the_mover_and_blend_backwards(connect4):
    won, lost = connect4.position("1212121"), connect4.position("12121232")
    outcomes = value_targets(plies_of(connect4, [record_of(won), record_of(lost)]), 0)
    assert outcomes.tolist() == [1, -1, 1, -1, 1, -1, 1] + [-1, 1] * 4
    blended = value_targets(plies_of(connect4, [record_of(won, [0, 0, 0, 0, 0.5, 0, 1])]), 0.5)
    assert blended[-3:].tolist() == [0.5, -0.5, 1]


def test_games_replayed_together_give_what_each_gives_alone(othello6):
    records = [record_of(random_game(othello6, seed)[-1]) for seed in range(6)]
    records[2].ending, records[3] = "time", GameRecord()
    together = examples_from(othello6, "discs", records, 0.3)
    alone = Examples.join([examples_from(othello6, "discs", [record], 0.3) for record in records])
    assert (together.policies != alone.policies).nnz == 0
    for name in ("planes", "values", "owners", "keys"):
        assert np.array_equal(getattr(together, name), getattr(alone, name), equal_nan=True)
    assert len(examples_from(othello6, "discs", [], 0)) == 0


def test_planes_are_rounded_as_numpy_rounds_them():
    rng = np.random.default_rng(0)
    numbers = rng.choice([-1, 1], 2000) * 2 ** rng.uniform(-14, 15, 2000)
    numbers = np.float32([0, 1, -1, 2049, 2051, np.inf, *numbers])
    assert [half_bits(number) for number in numbers] == numbers.astype(np.float16).view(np.uint16).tolist()


def test_a_drawn_othello_game_gives_both_sides_target_zero(othello6):
    draw = next(end for seed in range(500) if (end := random_game(othello6, seed)[-1]).result == 0)
    examples = examples_from(othello6, "discs", [record_of(draw)], 0)
    assert examples.values.tolist() == [0] * len(draw.moves)


def test_owners_are_the_final_discs_for_each_mover_and_turn_with_the_planes(othello6):
    positions = random_game(othello6, 3)
    record = record_of(positions[-1])
    examples = examples_from(othello6, "discs", [record], 0)
    assert np.array_equal(np.sign(examples.owners.sum(1)), examples.values)
    mine, theirs = examples.planes[-1][:2]
    assert (examples.owners[-1][mine == 1] == 1).all()
    assert (examples.owners[-1][mine + theirs == 0] >= 0).all()
    record.ending = "time"
    off_board = examples_from(othello6, "discs", [record], 0)
    assert np.isnan(off_board.owners).all()
    assert len(off_board) == len(examples)


def test_policy_targets_turn_with_the_planes(othello6):
    positions = random_game(othello6, 3)
    examples = examples_from(othello6, "discs", [record_of(positions[-1])], 0)
    for position, move, planes, policy in zip(
        positions, positions[-1].moves, examples.planes, examples.policies.toarray(), strict=False
    ):
        original = position.planes("discs").reshape(4, 36)
        turns = [s for s, cells in enumerate(othello6.symmetries.cells) if np.array_equal(planes[:, cells], original)]
        assert policy.argmax() in othello6.symmetries.moves[turns, move]
        assert policy.sum() == 1


def test_repeats_and_mirror_images_are_averaged(connect4):
    records = [record_of(connect4.position(text)) for text in ("1212121", "76767656")]
    examples = examples_from(connect4, "stones", records, 0)
    merged = examples.merged()
    assert (len(examples), len(merged)) == (15, 8)
    assert sorted(merged.weights) == [1] + [2] * 7
    assert merged.values[merged.weights == 2].tolist() == [0] * 7
    assert merged.policies.sum(axis=1) == pytest.approx(1)


def test_statistics_count_by_colour(connect4):
    figures = game_statistics(
        connect4, [record_of(connect4.position(text)) for text in ("1212121",) * 3 + ("12121232",)]
    )
    assert (figures["first_player_wins"], figures["second_player_wins"], figures["draws"]) == (0.75, 0.25, 0)
    assert (figures["distinct_games"], figures["game_length"], figures["search_entropy"]) == (0.5, 7.25, 0)
