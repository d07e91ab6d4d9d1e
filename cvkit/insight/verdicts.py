"""The ten-point rule, and how a reviewed decision is written down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cvkit.arrays import Array, as_cells
from cvkit.schemas import blanks_as_null

TEN_POINTS = 0.1
SURE = 0.8  # of the belief about whom a pass was for, that must agree on the verdict
_SKILL_SPREAD = 0.3  # between players, in logits


def record_shifts(player: Array, chance: Array, succeeds: Array) -> Array:
    """Return how far each player's earlier results, which may be NaN, move the logit of his chance."""
    known = pd.DataFrame({"surplus": succeeds - chance, "weight": chance * (1 - chance) + 0 * succeeds}).fillna(0)
    earlier = known.groupby(player).cumsum() - known
    return (earlier.surplus / (earlier.weight + _SKILL_SPREAD**-2)).fillna(0).to_numpy()


@dataclass
class Options:
    """Arrays (n, options)."""

    chance: Array
    value: Array  # in goals, for the decider's team
    merit: Array  # the chance, weighed by value
    is_open: Array  # he has it
    is_realistic: Array  # it can be the best
    belief: Array  # that it is the one he took

    @property
    def is_error(self) -> Array:
        """1 if he surely chose over ten points below the best, 0 if surely not, and NaN otherwise (n,)."""
        best = np.where(self.is_realistic, self.merit, -np.inf).max(1, keepdims=True)
        share = (self.belief * (best - self.merit > TEN_POINTS)).sum(1)
        return np.select([share >= SURE, share <= 1 - SURE], [1, 0], np.nan)


def agreed(answers: Sequence[Any]) -> Array:
    """Return the answers (n,) that are the same in every version of a scene, and NaN for the rest."""
    return np.where((np.array(answers) == answers[0]).all(0), answers[0], np.nan)


def verdicts(options: Options, is_error: Array, succeeds: Array, is_ball_sure: Array) -> dict[str, Any]:
    """`is_error` is NaN too where it hangs on someone who is imputed."""
    causes = {
        "ball": ~is_ball_sure,
        "receiver": np.isnan(options.is_error),
        "players": np.isnan(is_error),
        "outcome": (is_error == 0) & np.isnan(succeeds),
    }
    withheld = np.select(list(causes.values()), list(causes), "")
    verdict = np.select(
        [withheld != "", is_error == 1, succeeds == 0], ["", "tactical_error", "technical_error"], "sound"
    )
    return {"verdict": blanks_as_null(verdict), "withheld": blanks_as_null(withheld), "succeeded": succeeds}


def described(options: Options, names: Array, ids: Array) -> dict[str, Any]:
    """The best is the one he took, unless a realistic one has more merit. The lists run from the most value down."""
    index, chosen = np.arange(len(ids)), options.belief.argmax(1)
    is_candidate = options.is_realistic | ((chosen[:, None] == np.arange(len(names))) & (options.belief > 0))
    best = np.where(is_candidate, options.value, -np.inf).argmax(1)
    shortfall = options.merit[index, best, None] - options.merit
    taken = {"chosen_id": ids, "chance": options.chance, "value": options.value, "shortfall": shortfall}
    lists = {"options": np.broadcast_to(names.astype(object), ids.shape), "option_ids": ids}
    lists |= {f"option_{name}s": getattr(options, name).astype(np.float32) for name in ("chance", "value", "merit")}
    order, counts = np.where(options.is_open, -options.value, np.inf).argsort(1, kind="stable"), options.is_open.sum(1)
    is_clear = options.belief.max(1) > 0.5
    return {
        **{"chosen": names[chosen], "best": names[best], "best_id": ids[index, best]},
        **{"best_chance": options.chance[index, best], "best_value": options.value[index, best]},
        **{name: np.where(is_clear, values[index, chosen], np.nan) for name, values in taken.items()},
        **{name: as_cells(values[row, order[row, : counts[row]]] for row in index) for name, values in lists.items()},
    }
