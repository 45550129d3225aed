"""Train with a loss of your own: a smoothed policy target, and the absolute error of the value."""

from torch.nn import functional

import plyground


def smoothed_loss(logits, values, batch):
    policy_loss = functional.cross_entropy(logits, batch.policies, label_smoothing=0.05)
    value_loss = functional.l1_loss(values, batch.values)
    return policy_loss + value_loss


if __name__ == "__main__":
    run = plyground.learn("connect4", preset="quick", settings={"train.loss": smoothed_loss}, measure=False)
    print(run.metrics[["generation", "train/validation_loss", "evaluate/elo"]])
