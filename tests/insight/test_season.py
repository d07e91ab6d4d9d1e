from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

import cvkit
from cvkit.cli import app
from cvkit.insight import across_runs


def renamed(match, folder, teams, names, numbers):
    players = match.players.assign(name=match.players.track_id.map(names), number=match.players.track_id.map(numbers))
    players = players.astype({"name": "str", "number": "Int16"})
    return replace(match, folder=folder, teams=match.teams.assign(name=teams), players=players)


def test_teams_match_by_name_and_players_by_name_or_else_number(full, tmp_path):
    first = renamed(
        full, tmp_path / "a", ["Lyon", "PSG"], {5: "Zoë Müller", 6: "Silva", 7: "Silva"}, {5: 9, 6: 3, 7: 4, 8: 10}
    )
    second = renamed(full, tmp_path / "b", ["LYON", "Nice"], {6: "zoe  muller"}, {7: 3, 9: 10, 16: 9})
    season, one = across_runs([first, second, first]), full.players.set_index("track_id")
    assert dict(zip(season.teams["name"], season.teams.matches, strict=True)) == {"Lyon": 2, "Nice": 1, "PSG": 1}
    assert season.teams.set_index("name").loc["Lyon", "ppda"] == full.teams.ppda[0]
    lyon = season.players.query("team == 'Lyon'").dropna(subset="number").set_index("number")
    assert lyon.matches.to_dict() == {9: 2, 3: 2, 4: 1, 10: 2}
    assert lyon.loc[9, ["passes", "chances"]].tolist() == one.loc[[5, 6], ["passes", "chances"]].sum().tolist()
    assert lyon.c_obso[10] == pytest.approx(full.offball.query("track_id in (8, 9)").c_obso.mean())
    assert season.players.seen_s.sum() == pytest.approx(2 * one.seen_s.sum())


def test_teams_with_no_real_name_are_never_taken_for_one(full, tmp_path):
    runs = [renamed(full, tmp_path / name, ["Home", None], {}, {5: 9}) for name in "ab"]
    assert across_runs(runs).teams.matches.tolist() == [1] * 4


def test_the_table_is_printed_and_saved_with_names_as_text(table, tmp_path):
    cvkit.analyse(table.assign(team=table.team.map({0: "=Lyon", 1: "PSG"})), tmp_path / "run")
    command = ["table", str(tmp_path / "run"), "-o", str(tmp_path / "players.csv")]
    assert "attack errors" in CliRunner().invoke(app, command).output
    assert pd.read_csv(tmp_path / "players.csv").team.value_counts().to_dict() == {"'=Lyon": 11, "PSG": 11}
    assert "exists" in CliRunner().invoke(app, command).output
    assert "PPDA" in CliRunner().invoke(app, [*command[:2], "--teams"]).output
