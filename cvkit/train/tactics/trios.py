"""Cut a run's open play into windows, each with an attacker and two defenders who are seen throughout."""

import numpy as np

from cvkit.arrays import Array
from cvkit.insight.board import Board
from cvkit.insight.paths import Windows, windows_before
from cvkit.insight.scenes import ATTACK
from cvkit.nets.path_layout import HZ, STEPS


def open_play(board: Board, every_s: float) -> tuple[Windows, Array]:
    """Return the windows in which the ball stays in play, and the team that has it at the end of each."""
    at = board.at(np.arange(board.time_s[0] + STEPS / HZ, board.time_s[-1], every_s))
    team = board.possession[at]
    is_open = ~board.is_interrupted(at, STEPS / HZ) & ~np.isnan(board.ways(at, team))
    at, team = at[is_open], team[is_open]
    return windows_before(board, at, team, board.scenes(at, team)), team.astype(int)


def followed_trios(windows: Windows, foresight: bool) -> tuple[Array, Array]:
    """Return the window (n,) and the slots (n, 3) of each trio."""
    is_followed = windows.is_followed
    window, attacker = np.nonzero(is_followed[:, ATTACK])
    trios = windows.trios(window, attacker, foresight)
    is_whole = is_followed[window[:, None], trios].all(1)
    return window[is_whole], trios[is_whole]
