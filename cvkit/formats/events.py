"""Read the user's own events."""

from pathlib import Path
from typing import Any

import pandas as pd

from cvkit.errors import CvkitError
from cvkit.formats.roster import team_numbers
from cvkit.formats.spreadsheets import read_sheet
from cvkit.pitch import Pitch
from cvkit.schemas import EVENT_TYPES, conformed


def read_events(
    source: Path | pd.DataFrame, info: dict[str, Any], frames: pd.DataFrame, looks: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """Return the events, and a line on any that were left out. `looks` has the ids that the user's tracking had."""
    sheet = read_sheet(source, ("type",), {"event": "type", "event_type": "type", "time": "time_s"})
    if "time_s" not in sheet and not ("period" in sheet and "clock_s" in sheet):
        raise CvkitError(f"{sheet.name} has no column time_s: it needs that, or period and clock_s.")
    kind = sheet.text("type").str.lower().str.replace(r"[\s-]+", "_", regex=True)
    others, sheet.cells = sorted(kind[~kind.isin(EVENT_TYPES)].dropna().unique()), sheet.cells[kind.isin(EVENT_TYPES)]
    if sheet.cells.empty:
        raise CvkitError(f"{sheet.name} has no event whose type is one of {', '.join(EVENT_TYPES)}.")
    events = pd.DataFrame({column: sheet.numbers(column) for column in ("x", "y", "end_x", "end_y", "end_time_s")})
    if "time_s" in sheet:
        events["time_s"] = sheet.numbers("time_s", required=True)
    else:
        clock = frames.dropna(subset="clock_s")
        events["time_s"] = sheet.numbers("clock_s", required=True) + sheet.numbers("period", whole=True).map(
            (clock.time_s - clock.clock_s).groupby(clock.period).first()
        )
        sheet.error("period", events.time_s.isna(), "no such period has a known kick-off")
    first_s, last_s = frames.time_s.iloc[[0, -1]]
    is_inside = events.time_s.between(first_s - 5, last_s + 5)
    if is_inside.mean() < 0.5 and events.time_s.median() > 20 * last_s:
        raise CvkitError(f"{sheet.name}: its times look like milliseconds, since the match ends at {last_s:.0f} s.")
    for column, limit in zip(("x", "y", "end_x", "end_y"), [*Pitch(*info["pitch_m"]).corner + 10] * 2, strict=True):
        if column in sheet:
            sheet.error(column, events[column].abs() > limit, "places are in metres from the centre spot")
    events["team"] = team_numbers(sheet.text("team"), info["teams"])
    if "team" in sheet:
        sheet.error("team", events.team.isna() & sheet.text("team").notna(), "it must be 0, 1 or a team's name")
    for column in {"track_id", "receiver_id"} & set(sheet.cells):
        own_ids = looks.dropna(subset="source_id").set_index("source_id").track_id
        events[column] = sheet.text(column).map(own_ids) if len(own_ids) else sheet.numbers(column, whole=True)
        sheet.error(column, ~(events[column].abs() < 2**31) & sheet.text(column).notna(), "the tracking has no such id")
    events = events.assign(
        frame=0, type=kind, outcome=sheet.text("outcome").str.lower(), confidence=1, source="supplied"
    )
    notes = [f"Events of other types were left out: {', '.join(others)}."] * bool(others)
    notes += [f"{(~is_inside).sum()} events lie outside the tracking, and were left out."] * (not is_inside.all())
    return conformed(events[is_inside], "events"), notes
