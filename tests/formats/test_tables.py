import pandas as pd
import pytest

import cvkit
from cvkit.formats.bare import read_bare
from cvkit.formats.roster import read_roster
from cvkit.pitch import Pitch

ROSTER = pd.DataFrame({"team": ["Köln", "Köln", "Nîmes"], "number": [9, 10, 9], "name": ["Müller", "NA", "=Zoë, jr"]})


def titled(table, path):
    path.write_text("Match report\n\n" + table.to_csv(index=False) + ",,\n\n")


def loose(table, path):
    table.rename(columns=lambda name: f" {name.replace('_', ' ').title()} ").iloc[:, ::-1].to_csv(path)


SAVED = {
    "plain.csv": lambda table, path: table.to_csv(path, index=False),
    "european.csv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=",", encoding="cp1252"),
    "excel.csv": lambda table, path: table.to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n"),
    "unicode.txt": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "titled.csv": titled,
    "loose.csv": loose,
    "table.parquet": lambda table, path: table.to_parquet(path),
    "book.xlsx": lambda table, path: table.replace("=Zoë, jr", " =Zoë, jr").to_excel(path, index=False, startrow=2),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(table, tmp_path, name):
    SAVED[name](table.head(480), tmp_path / name)
    found, clean = (read_bare(source, Pitch()).observed.tracking for source in (tmp_path / name, table.head(480)))
    pd.testing.assert_frame_equal(found, clean)


@pytest.mark.parametrize("name", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, name):
    SAVED[name](ROSTER, tmp_path / name)
    assert read_roster(tmp_path / name) == ROSTER.to_dict("records")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows.drop(columns=["role", "y"]), "no column role, y"),
        (lambda rows: rows.assign(x=rows.x * 100, y=rows.y * 100), "centimetres"),
        (lambda rows: rows.assign(x=rows.x * 3.28, y=rows.y * 3.28), "feet"),
        (lambda rows: rows.assign(x=rows.x + 52.5, y=rows.y + 34), "from a corner"),
        (lambda rows: rows.assign(x=rows.x / 105 + 0.5, y=rows.y / 68 + 0.5), "fractions"),
        (lambda rows: rows.assign(x=rows.y, y=rows.x), "swapped"),
        (lambda rows: rows.assign(time_s=rows.time_s * 1000), "milliseconds"),
        (lambda rows: rows.assign(time_s=rows.time_s % 40), "does not go up"),
        (lambda rows: rows.assign(time_s=rows.time_s + 1e6 * (rows.time_s > 40)), "limit"),
        (lambda rows: rows.assign(track_id=rows.track_id % 11), "an id of its own"),
        (lambda rows: rows.assign(role=rows.role.replace("referee", "coach")), "row 23: role is 'coach'"),
        (lambda rows: rows.assign(x=rows.x.astype(str).mask(rows.index == 4, "left")), "row 5: x is 'left'"),
        (lambda rows: rows.assign(team=rows.track_id % 3), "3 teams"),
        (lambda rows: rows.head(0), "no rows"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(table, tmp_path, spoil, cause):
    with pytest.raises(cvkit.CvkitError, match=cause):
        cvkit.analyse(spoil(table), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 9])
def test_a_file_that_is_no_table_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(cvkit.CvkitError, match=name):
        cvkit.analyse(tmp_path / name, tmp_path / "run")


def test_names_may_stand_for_teams_and_ids(table, tmp_path):
    named = table.assign(team=table.team.map({0: "Home", 1: "Away"}), track_id="p" + table.track_id.astype(str))
    match = cvkit.analyse(named, tmp_path)
    assert [team["name"] for team in match.info["teams"]] == ["Home", "Away"]
    assert match.players.set_index("source_id").team[["p3", "p14"]].tolist() == [0, 1]


def test_keepers_are_found_where_none_is_marked(table):
    rows = read_bare(table.replace("goalkeeper", "player"), Pitch()).observed.tracking
    assert set(rows.track_id[rows.role == "goalkeeper"]) == {0, 11}


def test_a_roster_names_the_players_whose_numbers_are_known(table, tmp_path):
    numbered = table.assign(team=table.team.map({0: "Köln", 1: "Nîmes"}), number=table.track_id % 11)
    players = cvkit.analyse(numbered, tmp_path, roster=ROSTER).players
    assert players.set_index("track_id")["name"].dropna().to_dict() == {9: "Müller", 10: "NA", 20: "=Zoë, jr"}
