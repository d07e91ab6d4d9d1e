"""Examples and loss for the decision network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid, pad

from cvkit.arrays import Array
from cvkit.insight.options import ARRIVES, HOLDS_UP, OPTIONS, TAKES, evidence, is_held_up
from cvkit.pitch import A_SIDE
from cvkit.train.tactics.broadcast import as_broadcast
from cvkit.train.tactics.sources import Source, folds, with_scenes

_BATCH = 96


class Decisions:
    """Draws states, and then: the fold, his options, the evidence for each, and the two outcomes."""

    def __init__(self, sources: Sequence[Source], weights: Path | None = None) -> None:
        actions, self.situations = with_scenes(sources, weights)
        self.fold, self.fits = folds(actions), evidence(actions, self.situations)
        self.succeeds = actions.succeeds.to_numpy(np.float32)
        self.is_held_up = is_held_up(actions, self.situations).astype(np.float32)
        self.batches = len(actions) / _BATCH

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = rng.integers(len(self.fold), size=_BATCH)
        situations = self.situations[rows]
        situations.scenes = as_broadcast(situations.scenes, rng, situations.holder)
        is_option = situations.is_option
        fits = self.fits[rows] * is_option
        # If the pass may well have been for someone who is now missing, it is no evidence on the others.
        fits = (fits * (fits.sum(1) >= 0.5 * self.fits[rows].sum(1))[:, None]).astype(np.float32)
        return situations.states(), self.fold[rows], is_option, fits, self.succeeds[rows], self.is_held_up[rows]


def losses(logits: Tensor, is_option: Tensor, fits: Tensor, succeeds: Tensor, is_held_up: Tensor) -> dict[str, Tensor]:
    """The first is the likelihood of what happened, summed over the options that could have led to it."""
    takes = logits[:, TAKES].masked_fill(~is_option, -1e4).log_softmax(1)
    sign = 2 * succeeds.nan_to_num()[:, None] - 1
    outcome = pad(logsigmoid(logits[:, ARRIVES] * sign) * ~succeeds.isnan()[:, None], (0, OPTIONS - A_SIDE))
    happened = torch.logsumexp(takes + outcome + (fits + 1e-20).log(), 1) - (fits.amax(1) + 1e-20).log()
    held = binary_cross_entropy_with_logits(logits[:, HOLDS_UP], is_held_up.nan_to_num(), reduction="none")
    return {"choice": -happened * fits.any(1), "defence": held * ~is_held_up.isnan()}
