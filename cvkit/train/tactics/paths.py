"""Examples and loss for the path network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from cvkit.arrays import Array
from cvkit.errors import CvkitError
from cvkit.insight.board import Board
from cvkit.insight.paths import Windows, team_keys
from cvkit.match import load
from cvkit.nets.path_layout import AGENTS, HZ, MEMBERS, STEPS, WATCHED
from cvkit.train.tactics.sources import Source
from cvkit.train.tactics.trios import followed_trios, open_play

_BATCH = 64
_EVERY_S = 0.5
_ELBO_WEIGHT = 0.05


class Trios:
    """Draws windows as `PathNet` takes them, the real places, and which member may learn from which agent.

    Each team is dealt to one member, and `notes` records which, so that the other can rate it.
    """

    def __init__(self, sources: Sequence[Source], notes: dict[str, Any]) -> None:
        members: dict[str, int] = notes.setdefault("teams", {})
        parts, columns = list[Windows](), []
        for match in (load(source.run) for source in sources if source.run):
            first, second = team_keys(match.info)
            members.setdefault(first, 1 - members.get(second, 1))
            members.setdefault(second, 1 - members[first])
            windows, team = open_play(Board(match), _EVERY_S)
            for foresight in (True, False):
                window, trios = followed_trios(windows, foresight)
                taught = np.array([members[first], members[second]])[np.c_[team, 1 - team, 1 - team][window]]
                # Each window counts once, however many of its players are seen.
                columns.append((window + sum(map(len, parts)), trios, taught, 1 / np.bincount(window)[window]))
            parts.append(windows)
        if not sum(len(column[0]) for column in columns):
            raise CvkitError("The path model needs run folders in which players are followed through 6 s of open play.")
        self.windows = Windows.concatenate(parts)
        self.window, self.trios, self.taught, weight = map(np.concatenate, zip(*columns, strict=True))
        self.shares, self.batches = np.cumsum(weight) / weight.sum(), len(weight) / _BATCH

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = np.searchsorted(self.shares, rng.random(_BATCH)).clip(max=len(self.shares) - 1)
        windows, trios = self.windows[self.window[rows]], self.trios[rows]
        real, others = Windows(_as_broadcast(windows.xy, trios, rng), windows.is_keeper).inputs(trios)
        is_told = (np.arange(STEPS) < WATCHED)[:, None]
        agents = np.zeros((_BATCH, STEPS, AGENTS, others.shape[-1]), np.float32)
        agents[..., :2], agents[..., 2:4], agents[..., 4] = real[:, :-1], real[:, 1:], is_told
        learns = self.taught[rows, None] == np.arange(MEMBERS)[:, None]
        return np.concatenate([agents, others], 2), real[:, 1:], learns.astype(np.float32)


def _as_broadcast(xy: Array, trios: Array, rng: np.random.Generator) -> Array:
    """Mirror half of them, add the wander of tracking, and lose some of the others."""
    count, _, people, _ = xy.shape
    wander = gaussian_filter1d(rng.standard_normal(xy.shape, np.float32), HZ / 3, 1) * rng.uniform(
        0, 0.5, (count, 1, 1, 1)
    )
    is_lost = rng.random((count, people)) < rng.uniform(-0.3, 0.3, (count, 1))
    is_lost[np.arange(count)[:, None], trios] = False
    flip = np.c_[np.ones(count), rng.choice([-1, 1], count)][:, None, None]
    return np.where(is_lost[:, None, :, None], np.nan, (xy + wander) * flip).astype(np.float32)


def loss(places: Tensor, surprisal: Tensor, real: Tensor, learns: Tensor) -> dict[str, Tensor]:
    """The negative ELBO of the steps that it watches, and the error of the paths that it then draws from its prior."""
    error_m = ((places - real[:, :, None]).square().sum(-1) + 1e-3).sqrt()[:, WATCHED:]
    return {
        "path": ((error_m.mean(1) + error_m[:, -1] / 2) * learns).sum() / learns.sum(),
        "elbo": _ELBO_WEIGHT * (surprisal[:, WATCHED // 4 :].mean(1) * learns).sum() / learns.sum(),
    }
