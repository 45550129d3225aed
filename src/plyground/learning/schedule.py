"""The learning rate: a cosine within each generation, whose peak follows a cosine over the run."""

from math import cos, pi

from plyground.learning.settings import TrainSettings

WARM_UP_SHARE = 0.05
FINAL_SHARE = 0.05


def cosine(start: float, end: float, progress: float) -> float:
    return end + (start - end) * (1 + cos(pi * min(progress, 1.0))) / 2


def peak_learning_rate(settings: TrainSettings, generation: int) -> float:
    """It does not depend on how many generations are listed, so appending one retrains nothing."""
    progress = (generation - 1) / max(1, settings.schedule_generations - 1)
    return cosine(settings.learning_rate, settings.final_learning_rate, progress)


def share_of_peak(step: int, steps: int) -> float:
    """A short warm-up, because the optimiser starts afresh; then a fall, so that the weights settle."""
    return min(1.0, (step + 1) / (WARM_UP_SHARE * steps)) * cosine(1.0, FINAL_SHARE, step / steps)
