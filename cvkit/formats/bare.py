"""Read a bare tracking table: who was where in each frame, with no video behind it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cvkit.arrays import ranks
from cvkit.errors import CvkitError
from cvkit.formats.spreadsheets import Sheet, read_sheet
from cvkit.match import Observed
from cvkit.options import GivenPeriod
from cvkit.pitch import Pitch
from cvkit.schemas import conformed

COLUMNS = ("frame", "time_s", "track_id", "role", "team", "x", "y")
LONGEST_S, MOST_FRAMES = 6 * 3600, 1_500_000

_ROLES = {role: role for role in ("player", "goalkeeper", "referee", "ball")} | {
    "gk": "goalkeeper",
    "keeper": "goalkeeper",
}
_RUN_OFF_M = 10
_SPEED_OVER_S = 0.2  # either side of a frame


@dataclass
class Tracked:
    """Somebody else's tracking, as our tables."""

    frames: pd.DataFrame
    observed: Observed
    pitch: Pitch
    teams: list[str | None]
    periods: list[GivenPeriod]


def read_bare(source: Path | pd.DataFrame, pitch: Pitch) -> Tracked:
    sheet = read_sheet(source, COLUMNS, {"time": "time_s", "trackid": "track_id"})
    sheet.cells = sheet.cells[sheet.text("source") != "imputed"]  # we make those again
    if sheet.cells.empty:
        raise CvkitError(f"{sheet.name} has no rows.")
    role = sheet.text("role").str.lower().map(_ROLES).astype("str")
    sheet.error("role", role.isna(), "it must be player, goalkeeper, referee or ball")
    team, names = _teams(sheet, role.isin(["player", "goalkeeper"]))
    rows = pd.DataFrame(
        {
            "frame": sheet.numbers("frame", whole=True, required=True).astype("int64"),
            "time_s": sheet.numbers("time_s", required=True),
            **{"role": role, "team": team, "number": sheet.numbers("number", whole=True)},
            **{column: sheet.numbers(column).astype("float32") for column in ("x", "y", "z", "vx", "vy")},
        }
    )
    if "number" in sheet:
        sheet.error("number", ~rows.number.between(0, 999) & rows.number.notna(), "it must be a shirt number")
    rows["track_id"], looks = track_ids(sheet.text("track_id"), role == "ball", sheet.text("name"))
    sheet.error("track_id", rows.track_id.isna(), "everyone needs one")
    keys = rows[["frame", "track_id"]].assign(track_id=rows.track_id.mask(role == "ball", -1.5))
    sheet.error(
        "track_id",
        keys.duplicated(),
        "that frame has it already: each person, and the one ball, needs an id of its own",
    )
    times = rows.groupby("frame").time_s.transform("first")
    sheet.error("time_s", (rows.time_s - times).abs() > 0.005, "an earlier row gives that frame another time")
    _check_metres(sheet.name, rows[role != "ball"] if (role != "ball").any() else rows, pitch)
    frames = frame_table(sheet.name, rows.groupby("frame").time_s.first())
    ends_s = rows.time_s.groupby(sheet.numbers("period", whole=True)).max().loc[1:4]
    periods = [GivenPeriod(int(number), None, end_s) for number, end_s in ends_s.items()]
    return Tracked(
        frames, Observed(with_keepers(tracking_table(rows, frames), pitch), looks=looks), pitch, names, periods
    )


def _teams(sheet: Sheet, is_player: pd.Series) -> tuple[pd.Series, list[str | None]]:
    """Teams are 0 and 1, or any two names: home first, or else in alphabetical order."""
    text = sheet.text("team").where(is_player)
    spellings = text.dropna().drop_duplicates()
    names = sorted(
        spellings.groupby(spellings.str.casefold()).first(), key=lambda name: (name.lower() != "home", name.casefold())
    )
    if len(names) > 2:
        raise CvkitError(f"{sheet.name} has {len(names)} teams ({', '.join(names[:4])}), and a match has two.")
    if set(names) <= {"0", "1"}:
        return text.astype("Int8"), [None, None]
    return text.str.casefold().map({name.casefold(): team for team, name in enumerate(names)}).astype("Int8"), [
        *names,
        None,
    ][:2]


def track_ids(given: pd.Series, is_ball: pd.Series, names: pd.Series) -> tuple[pd.Series, pd.DataFrame]:
    """Ids that are whole numbers are kept. Others get the next free numbers, and stay on as `source_id`."""
    given = given.mask(is_ball & given.isna(), "ball")
    each = pd.DataFrame({"source_id": given, "name": names}).groupby("source_id", sort=False).first().reset_index()
    own = pd.to_numeric(each.source_id.where(each.source_id.str.fullmatch(r"0|-?[1-9]\d{0,8}"))).astype(float)
    each["track_id"] = own.fillna(own.fillna(0).clip(lower=0).max() + own.isna().cumsum())
    return given.map(each.set_index("source_id").track_id), conformed(each, "looks")


def _check_metres(name: str, rows: pd.DataFrame, pitch: Pitch) -> None:
    if (places := rows[["x", "y"]].dropna()).empty:
        raise CvkitError(f"{name} has no positions: x and y are empty.")
    low, high = np.quantile(places, (0.03, 0.97), axis=0)
    reach, limit = np.maximum(-low, high), pitch.corner + _RUN_OFF_M
    if reach.max() < 1.6 and len(places) > 10:
        cause = "fractions of the pitch"
    elif (reach <= limit).all() and not (low.min() > 0 and high[1] > pitch.corner[1] + 3):
        return
    elif reach.max() > 1000:
        cause = "centimetres, millimetres or pixels"
    elif low.min() > -_RUN_OFF_M:
        cause = "measured from a corner"
    else:
        cause = "swapped" if (reach[::-1] <= limit).all() else "feet, or another unit"
    spans = " and ".join(f"{axis} from {a:.4g} to {b:.4g}" for axis, a, b in zip("xy", low, high, strict=True))
    raise CvkitError(
        f"{name} has {spans}: they seem to be {cause}. Give metres from the centre spot, x along the pitch."
    )


def frame_table(name: str, time_s: pd.Series) -> pd.DataFrame:
    """Take the time of each frame, by its number. Missing frames are put back, with nothing seen in them."""
    frame, gaps_s = time_s.index.to_numpy(), np.diff(time_s)
    if (gaps_s <= 0).any():
        at = frame[1 + np.argmax(gaps_s <= 0)]
        raise CvkitError(
            f"{name}: time_s does not go up at frame {at}. Frames and times must both run on through the match."
        )
    steps = np.diff(frame)
    frame_s = float(np.median(gaps_s / steps)) if len(steps) else 0.04
    if frame_s >= 1 or np.median(gaps_s if len(steps) else 1) < 1 / 250:
        unit = "milliseconds or a count" if frame_s >= 1 else "minutes or hours"
        raise CvkitError(f"{name}: time_s goes up by {frame_s:.4g} a frame, so it looks like {unit}. Give seconds.")
    step = np.quantile(steps, 0.5, method="lower") if len(steps) and np.median(gaps_s) < 1 else 1
    step_s = step * frame_s
    if (length_s := time_s.iloc[-1] - time_s.iloc[0]) > LONGEST_S or length_s / step_s > MOST_FRAMES:
        raise CvkitError(f"{name} spans {length_s / 3600:.1f} hours: the limit is 6, and {MOST_FRAMES:,} frames.")
    counts = np.r_[np.where(np.abs(steps / step * step_s - gaps_s) < 0.3 * gaps_s, np.maximum(steps // step, 1), 1), 1]
    every = frame.repeat(counts) + step * ranks(counts)
    is_given = np.isin(every, frame)
    columns = {"time_s": np.interp(every, frame, time_s), "shot_id": np.cumsum(np.diff(is_given, prepend=True))}
    return conformed(pd.DataFrame({"frame": every, **columns, "view": np.where(is_given, "wide", "other")}), "frames")


def tracking_table(rows: pd.DataFrame, frames: pd.DataFrame) -> pd.DataFrame:
    """Work out the velocities that are missing. The positions stay as they are."""
    rows = conformed(rows.assign(source="detected").sort_values(["track_id", "frame"]), "tracking")
    at, time_s = np.searchsorted(frames.frame, rows.frame), frames.time_s.to_numpy()
    places, index = rows[["x", "y"]].to_numpy(), np.arange(len(rows))
    unplaced = np.isnan(places[:, 0])
    is_first = np.r_[True, (np.diff(rows.track_id) != 0) | (np.diff(at) > 1) | unplaced[1:] | unplaced[:-1]]
    starts, spell = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    reach = max(1, round(_SPEED_OVER_S / np.median(np.diff(time_s)))) if len(frames) > 1 else 1
    a, b = np.maximum(index - reach, starts[spell]), np.minimum(index + reach, np.r_[starts[1:], len(rows)][spell] - 1)
    velocity = (places[b] - places[a]) / np.where(b > a, time_s[at[b]] - time_s[at[a]], np.nan)[:, None]
    rows[["vx", "vy"]] = np.where(rows[["vx", "vy"]].isna(), velocity, rows[["vx", "vy"]]).astype(np.float32)
    return rows.assign(time_s=time_s[at]).sort_values(["frame", "track_id"], ignore_index=True)


def with_keepers(rows: pd.DataFrame, pitch: Pitch) -> pd.DataFrame:
    """Where no keeper is marked, he is the one who stays in front of a goal, and nearer to it than his team-mates."""
    if (rows.role == "goalkeeper").any():
        return rows
    players = rows[rows.role == "player"]
    depth = players.x.abs()
    is_last = depth == depth.groupby([players.frame, players.team, players.x > 0]).transform("max")
    is_in_goal = is_last & (depth > pitch.corner[0] - 28) & (players.y.abs() < 15)
    keeps_goal = (is_in_goal.groupby(players.track_id).mean() > 0.75) & (
        depth.groupby(players.track_id).mean() > pitch.corner[0] - 20
    )
    return rows.assign(role=rows.role.mask(rows.track_id.isin(keeps_goal.index[keeps_goal]), "goalkeeper"))
