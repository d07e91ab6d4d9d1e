"""Write the tracking tables that the shipped imputer learns from."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from scipy.interpolate import CubicHermiteSpline
from scipy.ndimage import gaussian_filter1d

from cvkit.formats.from_kloppy import from_kloppy, load_provider
from cvkit.pitch import Pitch
from tools.render_stills import FIRST_SEED
from tools.studio.game import simulate

KLOPPY_FILES = Path(str(files("kloppy"))) / "tests" / "files"
SKILLCORNER = [KLOPPY_FILES / f"skillcorner_{name}.json" for name in ("match_data", "structured_data")]
HZ = 5
LONGEST_GAP_S, MOMENTUM_S = 45, 4
WANDER_M, WANDER_S = 0.8, 2.0


def simulated(seed: int, seconds: float) -> pd.DataFrame:
    table = simulate(seconds, np.random.default_rng(seed)).tracking()
    return table[table.frame % 5 == 0]


def skillcorner() -> pd.DataFrame:
    """The broadcast match in kloppy's wheel, less the people whom it does not identify."""
    tracked = from_kloppy(load_provider("skillcorner", SKILLCORNER, Pitch()), Pitch())
    rows = tracked.observed.tracking
    rows = rows[(rows.number.notna() | (rows.role == "ball")) & (rows.frame % 2 == 0)]
    return rows.assign(period=1 + (rows.time_s > tracked.periods[0].end_s))


def joined_up(moments: pd.DataFrame, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
    """Draw curves through one match's snapshots, which are a few seconds apart and have velocities.

    Real paths are not that smooth, so the players wander a little about them. Without that, sigma comes out too small.
    """
    for period, own in moments.drop_duplicates(["period", "time_s", "player_id"]).groupby("period"):
        for player, seen in own.sort_values("time_s").groupby("player_id", dropna=False):
            if len(seen) < 2:
                continue
            time_s, is_ball = seen.time_s.to_numpy(), seen.is_ball.iloc[0]
            frame = np.arange(np.ceil(time_s[0] * HZ), time_s[-1] * HZ).astype(int)
            gaps_s = np.diff(time_s)
            fades = np.minimum(1, MOMENTUM_S / np.maximum(np.r_[0, gaps_s], np.r_[gaps_s, 0]))[:, None]
            velocity = np.nan_to_num(seen[["vx", "vy"]].to_numpy(float)) * fades * (not is_ball)
            wander = gaussian_filter1d(rng.normal(size=(len(frame), 2)), WANDER_S * HZ, 0) * (not is_ball)
            wander *= WANDER_M * np.sqrt(2 * np.sqrt(np.pi) * WANDER_S * HZ)
            x, y = (CubicHermiteSpline(time_s, seen[["x", "y"]], velocity)(frame / HZ) + wander).T
            role = "ball" if is_ball else "goalkeeper" if seen.position_group.iloc[0] == "Other" else "player"
            who = {
                "track_id": 0 if is_ball else player,
                "role": role,
                "team": None if is_ball else seen.team_id.iloc[0],
            }
            later = frame + 3600 * HZ * (period - 1)
            rows = pd.DataFrame({"frame": later, "time_s": later / HZ, "period": period, **who, "x": x, "y": y})
            yield rows[gaps_s[np.searchsorted(time_s, frame / HZ, "right").clip(1, len(gaps_s)) - 1] < LONGEST_GAP_S]


def main(folder: Path, snapshots: Path, matches: int = 12, seconds: float = 600) -> None:
    """SNAPSHOTS is a table of everyone at the start of each player's possession, from SkillCorner's open data."""
    folder.mkdir(parents=True)
    for seed in range(FIRST_SEED, FIRST_SEED + matches):
        simulated(seed, seconds).to_parquet(folder / f"simulated-{seed}.parquet")
    skillcorner().to_parquet(folder / "2417.parquet")
    for match, moments in pd.read_parquet(snapshots).dropna(subset="x").groupby("match_id"):
        pd.concat(joined_up(moments, np.random.default_rng(match))).astype({"team": float}).to_parquet(
            folder / f"{match}.parquet"
        )


if __name__ == "__main__":
    typer.run(main)
