"""Examples and loss for the policy: an off-policy policy gradient, beside the players' own policy and two critics."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from torch import Tensor

from cvkit.arrays import Array
from cvkit.insight.actions import CHOICES
from cvkit.insight.features import CLOCK
from cvkit.insight.policy import OUTPUTS, SUPPORT
from cvkit.train.tactics.episodes import doubly_robust, whole_episodes
from cvkit.train.tactics.sources import Source

_BATCH = 1024
_LEASH = 0.003  # the reward that a nat of departure from the players' policy must earn
_WEIGHT = 30  # of the losses that are in rewards, beside the one in nats


class CriticalMoments:
    """Draws features, and then what he chose, and the reward and the goals that followed."""

    def __init__(self, sources: Sequence[Source], weights: Path | None) -> None:
        actions, features = whole_episodes(sources, weights)
        earned = [doubly_robust(actions[each].to_numpy(), actions.discount.to_numpy()) for each in ("reward", "goals")]
        columns = features, actions.chose.to_numpy(), *(each.astype(np.float32) for each in earned)
        self.columns = [column[actions.is_critical] for column in columns]
        self.batches = actions.is_critical.sum() / _BATCH

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = rng.integers(len(self.columns[0]), size=_BATCH)
        features, *targets = (column[rows] for column in self.columns)
        features[rng.random(_BATCH) < 0.2, CLOCK] = 0
        return features, *targets


def loss(outputs: Tensor, chose: Tensor, reward: Tensor, goals: Tensor) -> dict[str, Tensor]:
    habit, policy, rewards, tallies = outputs.reshape(-1, len(OUTPUTS), len(CHOICES)).unbind(1)

    def taken(values: Tensor) -> Tensor:
        return values.gather(1, chose[:, None])[:, 0]

    usual = habit.detach().softmax(1)
    log_policy = policy.masked_fill(usual < SUPPORT, -1e4).log_softmax(1)
    advantage = reward - (usual * rewards.detach()).sum(1)
    gain = taken(log_policy.exp() / usual.clamp(min=SUPPORT)) * advantage
    departure = (log_policy.exp() * (log_policy - usual.clamp(min=1e-6).log())).sum(1)
    return {
        "habit": -taken(habit.log_softmax(1)).mean(),
        "critics": _WEIGHT * ((taken(rewards) - reward).square() + (taken(tallies) - goals).square() / 4).mean(),
        "policy": _WEIGHT * (_LEASH * departure - gain).mean(),
    }
