import numpy as np
import pandas as pd
import pytest

import cvkit
from cvkit.insight.models import InsightModels
from cvkit.insight.scenes import gather_scenes
from cvkit.pitch import Pitch


@pytest.fixture(scope="session")
def models():
    return InsightModels()


@pytest.fixture(scope="session")
def everyone(play):
    """Three minutes of the simulated match, with all 22 in view."""
    rows = play.tracking()
    return rows[rows.time_s.between(20, 200)].reset_index(drop=True)


@pytest.fixture(scope="session")
def full(everyone, tmp_path_factory):
    return cvkit.analyse(everyone, tmp_path_factory.mktemp("full"))


@pytest.fixture
def scene():
    """Make one from each team's (x, y) or (x, y, vx, vy). A player's id is his place in the two lists."""

    def make(attackers, defenders, ball, keepers=()):
        rows = pd.DataFrame([(*each, 0, 0)[:4] for each in (*attackers, *defenders)], columns=["x", "y", "vx", "vy"])
        rows = rows.assign(track_id=rows.index, team=rows.index >= len(attackers), source="detected", sigma_m=np.nan)
        rows["role"] = np.where(rows.index.isin(keepers), "goalkeeper", "player")
        return gather_scenes(rows, np.zeros(len(rows), int), np.zeros(1), np.ones(1), np.array([ball], float), Pitch())

    return make
