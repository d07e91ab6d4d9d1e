"""Episodes of one team's possessions, and what another policy would have earned in them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cvkit.arrays import Array
from cvkit.errors import CvkitError
from cvkit.insight.endings import EndingModel
from cvkit.insight.policy import DISCOUNT, is_at_stake, possession_value, rewards
from cvkit.insight.xg import ShotModel
from cvkit.train.tactics.labels import histories_of
from cvkit.train.tactics.sources import Source


def whole_episodes(sources: Sequence[Source], weights: Path | None) -> tuple[pd.DataFrame, Array]:
    """Return the actions of the episodes that are seen to their end, and their features.

    They gain `is_critical`, their `reward` and `goals`, and the `discount` of whatever follows each: 0 for the last.
    """
    actions, histories = histories_of(sources)
    endings = EndingModel(weights)(histories)
    value = possession_value(endings, ShotModel(weights)(histories.features)[0])
    is_last = actions.keeps != 1
    conceded = actions.groupby("episode").is_goal.sum().shift(-1, fill_value=0)[actions.episode].to_numpy()
    actions = actions.assign(
        is_critical=is_at_stake(actions, endings),
        reward=rewards(actions, value),
        goals=actions.is_goal - conceded * (actions.keeps == 0),
        discount=np.where(is_last, 0, np.where(actions.ends == -1, 1, DISCOUNT)),
    )
    is_whole = actions.reward.notna().groupby(actions.episode).transform("all").to_numpy()
    if not actions.is_critical[is_whole].any():
        raise CvkitError("The data has no critical moment in an episode that is seen to its end.")
    return actions[is_whole].reset_index(drop=True), histories.features[is_whole]


def doubly_robust(
    reward: Array, discount: Array, ratio: Array | float = 1, taken: Array | float = 0, expected: Array | float = 0
) -> Array:
    """Return, for each step, an estimate of what a new policy earns from there on (Jiang and Li 2016).

    `ratio` is its chance of the step's action over the players'. A critic gives the value of the action `taken`,
    and the value `expected` under the new policy. With no critic this is importance sampling, and with no ratio
    either it is what the players earned.
    """
    own, carried = expected + ratio * (reward - taken), ratio * discount
    estimate, reach = own.astype(float), 1
    while carried[:-reach].any():  # each pass doubles how far ahead the estimates look
        estimate[:-reach] += carried[:-reach] * estimate[reach:]
        carried, reach = np.r_[carried[:-reach] * carried[reach:], np.zeros(reach)], 2 * reach
    return estimate
