"""Expected goals: of a shot, and of having the ball at a place."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from cvkit.arrays import Array
from cvkit.insight.actions import linked
from cvkit.insight.features import action_features, place_features, shot_features
from cvkit.nets.runtime import TableModel


class ShotModel:
    def __init__(self, weights: Path | None = None) -> None:
        self.model = TableModel("xg", weights)

    def __call__(self, features: Array, is_header: Array | float = np.nan) -> tuple[Array, Array]:
        """Return the chances that a shot in place of each action would score, and would be on target."""
        on_target, then_scores = expit(
            self.model.predict(shot_features(features, is_header), block=8192)[0].astype(float)
        ).T
        return on_target * then_scores, on_target

    def alone(self, x: Array, y: Array, goal_x: float, is_header: Array | float = np.nan) -> Array:
        """Return the xG of shots (n,) in open play toward +x, with nothing known of their build-up."""
        unknown = dict.fromkeys(["clock_s", "restart", "is_header", "succeeds", "keeps"], np.nan)
        shots = pd.DataFrame({"x": x, "y": y, "goal_x": goal_x, "kind": "shot", **unknown})
        return self(action_features(linked(shots.assign(match="", team=0, time_s=0.0, is_goal=0.0))), is_header)[0]


class ThreatModel:
    def __init__(self, weights: Path | None = None) -> None:
        self.model = TableModel("threat", weights)

    def __call__(self, xy: Array, goal_x: Array) -> Array:
        """Return the chance that a team with the ball at each place (..., 2) scores before it loses it."""
        features = place_features(goal_x - xy[..., 0], xy[..., 1])
        logits = self.model.predict(features.reshape(-1, features.shape[-1]), block=8192)[0]
        return expit(logits.astype(float)).reshape(xy.shape[:-1])
