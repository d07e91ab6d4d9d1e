"""Where an attacker and two defenders would have gone in an average team, given how the others really moved."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cvkit.arrays import Array, Rows, norms
from cvkit.insight.board import Board
from cvkit.insight.scenes import DEFENCE, SLOTS, Scenes
from cvkit.match import real_name
from cvkit.nets.path_layout import AGENTS, HZ, LATENT, MEMBERS, PREDICTED, STEPS, WATCHED
from cvkit.nets.runtime import TableModel
from cvkit.pitch import A_SIDE

SAMPLES = 10
_AHEAD = HZ  # steps for which the others are followed past the end
_MOTION_STEPS = 2  # either side, for the others' velocity
_LONGEST_STEP_M = 1.3  # any further, and the track has jumped
_BLOCK = 64  # trios at once


@dataclass
class Windows(Rows):
    """The six seconds that lead up to a scene, and one more. The slots are the scene's, and then the ball."""

    xy: Array  # (n, 71, 23, 2), turned as the scene is; NaN while he has no sure place
    is_keeper: Array  # (n, 22)

    @property
    def is_followed(self) -> Array:
        """Mark the outfield players (n, 22) who have a place from start to end."""
        return (norms(np.diff(self.xy[:, : STEPS + 1, :SLOTS], axis=1)) < _LONGEST_STEP_M).all(1) & ~self.is_keeper

    def trios(self, window: Array, attacker: Array, foresight: bool = True) -> Array:
        """Return the slots (n, 3) of each attacker and of the two outfield defenders who keep nearest to him.

        With no `foresight`, they are those who are nearest when the prediction starts.
        """
        played = self.xy[window, WATCHED : (STEPS if foresight else WATCHED) + 1 : HZ // 2]
        apart_m = np.ma.masked_invalid(norms(played[:, :, DEFENCE] - played[np.arange(len(window)), :, attacker, None]))
        mean_m = np.where(self.is_keeper[window, DEFENCE], np.inf, apart_m.mean(1).filled(np.inf))
        return np.c_[attacker, A_SIDE + mean_m.argsort(1, kind="stable")[:, : AGENTS - 1]]

    def paths(self, window: Array, trios: Array) -> Array:
        """Return each trio's real paths (n, 41, 3, 2) over the time that is predicted."""
        return self.xy[window[:, None], WATCHED : STEPS + 1, trios].swapaxes(1, 2)

    def inputs(self, trios: Array) -> tuple[Array, Array]:
        """Return the trios' real paths (n, 61, 3, 2), and what is known of the rest at each step (n, 60, 23, 10).

        That is his place, his velocity, his move over the next second, his side, and three flags: keeper, ball, seen.
        """
        rows, steps = np.arange(len(self))[:, None], np.arange(STEPS)
        real, xy = self.xy[rows, : STEPS + 1, trios].swapaxes(1, 2), self.xy.copy()
        xy[rows, :, trios] = np.nan
        before = np.maximum(steps - _MOTION_STEPS + 1, 0)
        velocity = (xy[:, steps + _MOTION_STEPS] - xy[:, before]) * HZ / (steps + _MOTION_STEPS - before)[:, None, None]
        ahead = xy[:, steps + _AHEAD] - xy[:, steps]
        others = np.zeros((*velocity.shape[:3], 10), np.float32)
        others[..., :2], others[..., 2:4] = xy[:, steps], velocity
        others[..., 4:6] = np.where(np.isnan(ahead), velocity, ahead)
        others[..., :SLOTS, 6] = np.repeat([1, -1], A_SIDE)
        others[..., :SLOTS, 7], others[..., SLOTS, 8], others[..., 9] = self.is_keeper[:, None], 1, 1
        is_sound = (norms(velocity) < np.r_[[_LONGEST_STEP_M * HZ] * SLOTS, np.inf]) & ~np.isnan(others[..., 0])
        return real, np.where(is_sound[..., None], others, 0)


def windows_before(board: Board, at: Array, team: Array, scenes: Scenes) -> Windows:
    xy = board.places(board.time_s[at, None] + np.arange(-STEPS, _AHEAD + 1) / HZ, scenes.id)
    return Windows(xy * board.ways(at, team).astype(np.float32)[:, None, None, None], scenes.is_keeper)


def team_keys(info: dict[str, Any]) -> list[str]:
    """Return what each team is known by from one run to another. One with no real name goes by its match's file."""
    file = Path(info["source"]["files"][0]["path"]).name if info["source"]["files"] else str(info["coverage"])
    names = [real_name(team["name"]) for team in info["teams"]]
    return [name.casefold() if name else f"{file}, team {team}" for team, name in enumerate(names)]


class PathModel:
    """The graph variational RNN. It has two members, and no team's paths taught both."""

    def __init__(self, weights: Path | None = None) -> None:
        self.model = TableModel("paths", weights)

    def __call__(self, windows: Windows, window: Array, trios: Array, team: str | None = None) -> Array:
        """Return the paths (n, 41, 3, 2) of each trio in its `window` over the last 4 s, as the mean of ten samples.

        `team` is the rated team's key.
        """
        taught = self.model.notes["teams"].get(team)
        members = [member for member in range(MEMBERS) if member != taught]
        blocks = [slice(first, first + _BLOCK) for first in range(0, len(trios), _BLOCK)]
        paths = [self._sampled(windows[window[block]], trios[block], members) for block in blocks]
        return np.concatenate([np.zeros((0, PREDICTED + 1, AGENTS, 2)), *paths])

    def _sampled(self, windows: Windows, trios: Array, members: list[int]) -> Array:
        # Every window is put on the same side of the pitch, and gets the same draws, so a mirror changes nothing.
        flip = np.c_[np.ones(len(trios)), np.where(np.nansum(windows.xy[..., 1], (1, 2)) < 0, -1, 1)][:, None, None]
        real, others = Windows(windows.xy * flip, windows.is_keeper).inputs(trios)
        draws, rng = SAMPLES // len(members), np.random.default_rng(0)
        state = np.zeros((len(trios), MEMBERS, 1, AGENTS, self.model.shapes[0][0][-1] or 0))
        state[..., :2] = real[:, None, None, 0]
        path = [real[:, WATCHED]]
        for step in range(STEPS):
            is_watched = step < WATCHED
            state = state.repeat(draws, 2) if step == WATCHED else state
            noise = np.broadcast_to(
                rng.normal(size=(*state.shape[1:4], LATENT)) * (not is_watched), (*state.shape[:4], LATENT)
            )
            is_told = np.full((len(trios), AGENTS, 1), is_watched)
            (state,) = self.model.predict(state, others[:, step], real[:, step + 1] * is_told, is_told, noise)
            path += [] if is_watched else [state[:, members, ..., :2].mean((1, 2))]
        return np.stack(path, 1) * flip
