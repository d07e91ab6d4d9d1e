import numpy as np
import pytest

import cvkit
from tools.studio.director import match_order
from tools.studio.play import HZ


@pytest.fixture(scope="session")
def is_wide(play):
    """Mark the frames in which a director would show the wide view."""
    wide = np.zeros(len(play.ball), bool)
    for shot in match_order(play, 600, np.random.default_rng(0)):
        wide[round(shot.start_s * HZ) : round(shot.end_s * HZ)] = shot.view == "wide"
    return wide


@pytest.fixture(scope="session")
def televised(play, is_wide):
    """What that broadcast shows of the match, as a bare tracking table."""
    rows = play.tracking()
    return rows[is_wide[rows.frame] & ((rows.x - play.focus[rows.frame, 0].clip(-38, 38)).abs() < 21 + 0.15 * rows.y)]


@pytest.fixture(scope="session")
def analysed(televised, tmp_path_factory):
    return cvkit.analyse(televised, tmp_path_factory.mktemp("analysed"))
