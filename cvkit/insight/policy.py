"""What a possession is worth, and what to do when it is at stake (Rahimian et al. 2021)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from cvkit.arrays import Array
from cvkit.insight.actions import CHOICES, ENDINGS
from cvkit.insight.endings import Endings
from cvkit.nets.runtime import TableModel

LOSS_REWARD, DISCOUNT = -0.1, 0.99  # the discount is for each possession
SUPPORT = 0.1  # a choice can be advised only where players make it this often
LIKELY = 0.5
OUTPUTS = ("habit", "policy", "reward", "goals")  # of the network, with a number for each choice


def possession_value(endings: Endings, xg: Array) -> Array:
    return endings.at_last[:, ENDINGS.index("shot")] * xg


def rewards(actions: pd.DataFrame, value: Array) -> Array:
    """A shot earns its value, keeping the ball earns the change in value, and losing it costs. NaN if not seen."""
    cases = [actions.kind == "shot", actions.keeps == 1, actions.keeps == 0]
    return np.select(cases, [value, np.diff(value, append=np.nan), LOSS_REWARD], np.nan)


def is_at_stake(actions: pd.DataFrame, endings: Endings) -> Array:
    """In open play, the possession will more likely than not end with this action, in a shot or a loss."""
    return (1 - endings.now[:, 0] > LIKELY) & actions.restart.isna().to_numpy()


@dataclass
class Advice:
    habit: Array  # (n, 4): how often players make each choice here
    best: Array  # (n,)
    reward: Array  # (n, 4): the discounted reward that each leads to
    goals: Array  # (n, 4): and the goals scored before the ball is lost, less those conceded before it is won back


class Policy:
    def __init__(self, weights: Path | None = None) -> None:
        self.model = TableModel("policy", weights)

    def __call__(self, features: Array) -> Advice:
        outputs = self.model.predict(features, block=8192)[0].astype(float)
        habit, policy, reward, goals = outputs.reshape(-1, len(OUTPUTS), len(CHOICES)).swapaxes(0, 1)
        habit = softmax(habit, 1)
        return Advice(habit, np.where(habit >= SUPPORT, policy, -np.inf).argmax(1), reward, goals)
