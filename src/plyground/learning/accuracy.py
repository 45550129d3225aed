"""Top-1 accuracy: how often a network's likeliest move is the one that was played."""

from collections.abc import Callable, Sequence

import numpy as np

from plyground.models.folder import Model
from plyground.models.onnx import OnnxEvaluator
from plyground.records.examples import Examples
from plyground.records.record import GameRecord
from plyground.stats.intervals import Z_95, Estimate
from plyground.system.errors import UserError


def top_1_accuracy(
    model: Model, records: Sequence[GameRecord], examples_of: Callable[[list[GameRecord]], Examples]
) -> Estimate:
    """The share of the positions with a policy target, passes included, in which the likeliest move is that target.

    The 95% interval treats games as the samples, because a game's positions are much alike. Raises a UserError if no
    position has a policy target.
    """
    evaluate = OnnxEvaluator(model)
    tallies = []
    for record in records:
        examples = examples_of([record])
        examples = examples.take(np.flatnonzero(examples.policies.sum(axis=1)))
        if len(examples):
            logits, _ = evaluate(examples.planes.astype(np.float32).reshape(-1, *model.info.input_shape))
            if examples.legal.size:
                logits[np.unpackbits(examples.legal, axis=1, count=logits.shape[1], bitorder="little") == 0] = -np.inf
            tallies.append((np.sum(logits.argmax(1) == examples.policies.toarray().argmax(1)), len(examples)))
    if not tallies:
        raise UserError("These records teach no move, so there is none to predict.")
    hits, positions = np.array(tallies).T
    share = float(hits.sum() / positions.sum())
    if len(tallies) < 2:
        return Estimate(share, 0.0, 1.0)
    margin = float(Z_95 * np.std(hits - share * positions, ddof=1) * len(hits) ** 0.5 / positions.sum())
    return Estimate(share, max(0.0, share - margin), min(1.0, share + margin))
