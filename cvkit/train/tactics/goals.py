"""Examples and losses for the two models of expected goals."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from cvkit.arrays import Array
from cvkit.errors import CvkitError
from cvkit.insight.features import HEADER, action_features, place_features, shot_features
from cvkit.train.tactics.labels import known_shots, scores_before_loss
from cvkit.train.tactics.sources import Source, folds, together

_SHOTS, _PLACES = 256, 4096  # in a batch
_PLACE_NOISE_M = 0.5
_VARIANTS = 4


class Shots:
    """Draws features, and then the fold, and whether it was on target and scored.

    As in a broadcast, places are a little off, and at times the body part or the build-up was not seen.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        actions, rng = together(sources), np.random.default_rng(0)
        is_shot = known_shots(actions)
        if not is_shot.any():
            raise CvkitError("The data has no shot whose outcome is known.")
        is_needed = is_shot | is_shot.shift(-1, fill_value=False)
        actions = actions[actions.possession.isin(actions.possession[is_needed])]
        shots, variants = actions[is_shot := is_shot[actions.index]], []
        for _ in range(_VARIANTS):
            x, y = actions[["x", "y"]].to_numpy().T + rng.normal(0, _PLACE_NOISE_M, (2, len(actions)))
            is_missed = (rng.random(len(actions)) < 0.04) & ~is_shot
            seen = actions.assign(
                x=x,
                y=y,
                keeps=actions.keeps.mask(is_missed),
                possession=actions.possession + is_missed.shift(fill_value=False).cumsum(),
            )
            variants.append(shot_features(action_features(seen)[is_shot], shots.is_header.to_numpy()))
        self.features, self.batches = np.array(variants), len(shots) / _SHOTS
        self.targets = folds(shots), *shots[["succeeds", "is_goal"]].to_numpy(np.float32).T

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = rng.integers(self.features.shape[1], size=_SHOTS)
        features = self.features[rng.integers(_VARIANTS, size=_SHOTS), rows]
        features[rng.random(_SHOTS) < 0.2, HEADER] = 0
        return features, *(column[rows] for column in self.targets)


def shot_losses(logits: Tensor, on_target: Tensor, scores: Tensor) -> dict[str, Tensor]:
    """The logits are for being on target, and then for scoring from there."""
    log_goal = logsigmoid(logits).sum(1).clamp(max=-1e-4)
    aimed = (
        binary_cross_entropy_with_logits(logits[:, 0], on_target.nan_to_num(), reduction="none") * ~on_target.isnan()
    )
    return {"goal": -torch.where(scores > 0, log_goal, torch.log(-log_goal.expm1())), "on target": 0.3 * aimed}


class Places:
    """Draws the places of actions in open play, and then the fold, and whether the team went on to score."""

    def __init__(self, sources: Sequence[Source]) -> None:
        actions = together(sources)
        scores = scores_before_loss(actions)
        actions, self.scores = actions[scores.notna()], scores.dropna().to_numpy(np.float32)
        if actions.empty:
            raise CvkitError("The data has no action in open play whose sequel is known.")
        self.features = place_features((actions.goal_x - actions.x).to_numpy(), actions.y.to_numpy())
        self.fold, self.batches = folds(actions), len(actions) / _PLACES

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = rng.integers(len(self.fold), size=_PLACES)
        return self.features[rows], self.fold[rows], self.scores[rows]


def threat_losses(logits: Tensor, scores: Tensor) -> dict[str, Tensor]:
    return {"goal": binary_cross_entropy_with_logits(logits[:, 0], scores, reduction="none")}
