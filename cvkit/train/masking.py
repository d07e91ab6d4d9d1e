"""Hide full tracking as a camera would, to teach the imputer and to score it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from cvkit.analysis.offscreen.gaps import Context, Moments, find_gaps
from cvkit.analysis.offscreen.imputing import Imputer
from cvkit.analysis.overview import Overview
from cvkit.analysis.periods import given_periods
from cvkit.analysis.spells import find_spells
from cvkit.arrays import Array, norms
from cvkit.errors import CvkitError
from cvkit.formats.bare import read_bare, tracking_table
from cvkit.options import GivenPeriod
from cvkit.pitch import Pitch

HALF_VIEW_M = 19.0
_WIDER_AFAR = 0.15  # for each metre away from the camera
_PANS_TO_M = 35


@dataclass
class FullMatch:
    """One period of it. Every player keeps one id."""

    match: str
    frames: pd.DataFrame
    tracking: pd.DataFrame


def read_matches(folders: Sequence[Path]) -> list[FullMatch]:
    """Each Parquet or CSV file is a match, and is named for it."""
    files = [file for folder in folders for file in sorted(folder.glob("*")) if file.suffix in (".parquet", ".csv")]
    if not files:
        raise CvkitError(
            f"{', '.join(map(str, folders))} has no tracking tables: the imputer needs .parquet or .csv files."
        )
    return [period for file in files for period in _periods(file)]


def _periods(file: Path) -> Iterator[FullMatch]:
    tracked = read_bare(file, Pitch())
    for _, start_s, end_s in tracked.periods or [GivenPeriod(None, None, np.inf)]:
        frames, tracking = (
            table[table.time_s.between(start_s or -np.inf, end_s)]
            for table in (tracked.frames, tracked.observed.tracking)
        )
        yield FullMatch(file.stem, frames.reset_index(drop=True), tracking.reset_index(drop=True))


def in_view(full: FullMatch, half_view_m: float = HALF_VIEW_M, lag_s: float = 1.0) -> Array:
    """Mark the rows that a camera shows which follows the ball, smoothed by a Gaussian of `lag_s`."""
    rows, time_s = full.tracking, full.frames.time_s
    if (ball := rows[(rows.role == "ball") & rows.x.notna()]).empty:
        raise CvkitError(f"{full.match} has no ball for a camera to follow.")
    aim = gaussian_filter1d(np.interp(time_s, ball.time_s, ball.x), lag_s / time_s.diff().median()).clip(
        -_PANS_TO_M, _PANS_TO_M
    )
    return (
        (np.abs(rows.x - np.interp(rows.time_s, time_s, aim)) < half_view_m + _WIDER_AFAR * rows.y)
        | (rows.role == "ball")
    ).to_numpy()


def hidden_moments(full: FullMatch, is_shown: Array, share: float, rng: np.random.Generator) -> tuple[Moments, Array]:
    """Return a share of the moments at which someone is hidden, and where he really was."""
    shown = full.tracking[is_shown].assign(vx=np.nan, vy=np.nan)
    seen = Overview(full.frames, tracking_table(shown, full.frames), Pitch())
    context = Context(seen, given_periods(seen, [GivenPeriod(None, None, np.inf)])[0].attack_x or 1)
    spells = find_spells(seen)
    ids, lanes = np.unique(spells.starts.id, return_inverse=True)
    gaps = find_gaps(context, spells, np.where(spells.starts.team < 0, -1, lanes))
    gaps = gaps[np.lexsort((gaps.first, gaps.lane))]
    hidden = full.tracking[~is_shown & (rng.random(len(is_shown)) < share)].dropna(subset=["x", "y", "team"])
    hidden = hidden[hidden.track_id.isin(ids)]
    at, lane = np.searchsorted(full.frames.frame, hidden.frame), np.searchsorted(ids, hidden.track_id)
    gap = np.searchsorted(gaps.lane * len(seen) + gaps.first, lane * len(seen) + at, "right") - 1
    return Moments(context, gaps[gap], at), hidden[["x", "y"]].to_numpy()


def score_imputer(matches: Sequence[FullMatch], weights: Path | None) -> dict[str, dict[str, float]]:
    """The baseline is the team-drift rule."""
    imputer, columns = Imputer(weights), []
    for full in matches:
        moments, truth = hidden_moments(full, in_view(full), 1, np.random.default_rng(0))
        if len(truth):
            places, sigma_m = imputer(moments)
            columns.append(
                np.c_[
                    norms(places - truth), norms(moments.team_drift() - truth), norms(moments.straight - truth), sigma_m
                ]
            )
    if not columns:
        raise CvkitError("In these tables, nobody who is ever in view leaves it.")
    model, drift, straight, sigma_m = np.concatenate(columns).T
    return {
        "model": {
            "mean error, m": model.mean(),
            "median error, m": np.median(model),
            "within sigma_m": np.mean(model <= sigma_m),
        },
        **{
            name: {"mean error, m": errors.mean(), "median error, m": np.median(errors)}
            for name, errors in (("baseline", drift), ("straight line", straight))
        },
    }
