"""A roster: the name that goes with each team's shirt numbers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cvkit.errors import CvkitError
from cvkit.formats.spreadsheets import read_sheet

_ALIASES = {"player": "name", "player_name": "name", "club": "team"} | dict.fromkeys(
    ["no", "no.", "#", "shirt", "shirt_number", "jersey", "jersey_number"], "number"
)


def read_roster(source: Path | pd.DataFrame) -> list[dict[str, Any]]:
    sheet = read_sheet(source, ("team", "number", "name"), _ALIASES)
    rows = pd.DataFrame({"team": sheet.text("team"), "number": sheet.numbers("number", whole=True, required=True)})
    rows["name"] = sheet.cells["name"].astype("str").str.replace("[\\s\u00a0]+", " ", regex=True).str.strip()
    sheet.error("team", rows.team.isna(), "every row needs one")
    sheet.error("name", rows["name"].fillna("") == "", "every row needs one")
    sheet.error("number", ~rows.number.between(0, 99), "shirt numbers go up to 99")
    rows, team = rows.astype({"number": int}), rows.team.str.casefold()
    sheet.error("number", rows.assign(team=team).duplicated(["team", "number"]), "that team has it already")
    if not 1 <= team.nunique() <= 2:
        raise CvkitError(f"{sheet.name} lists {team.nunique()} teams, and a match has two.")
    return rows.to_dict("records")


def team_numbers(labels: pd.Series, teams: Sequence[dict[str, Any]]) -> pd.Series:
    """Return the team that each label means, by its name or as 0 or 1; null if neither."""
    known = {"0": 0, "1": 1} | {team["name"].casefold(): team["team"] for team in teams if team["name"]}
    return labels.astype("str").str.casefold().map(known).astype("Int8")


class Roster:
    def __init__(self, entries: list[dict[str, Any]], teams: Sequence[dict[str, Any]]) -> None:
        rows = pd.DataFrame(entries, columns=["team", "number", "name"])
        team = team_numbers(rows.team, teams)
        self.notes = [
            f"The roster's {name} was not applied: no team has that name. Name them with --teams, or in the fix-ups."
            for name in rows.team[team.isna()].unique()
        ]
        self._rows = rows.assign(team=team).dropna().astype({"team": "Int8", "number": "Int16", "name": "str"})
        self.numbers = {int(team): set(own) for team, own in self._rows.groupby("team").number}

    def names(self, players: pd.DataFrame) -> pd.Series:
        keys = players[["team", "number"]].astype({"team": "Int8", "number": "Int16"})
        return keys.merge(self._rows.drop_duplicates(["team", "number"]), "left")["name"]
