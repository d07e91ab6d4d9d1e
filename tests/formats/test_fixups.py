import shutil

import cv2
import pytest
from typer.testing import CliRunner

import cvkit
from cvkit.cli import app
from cvkit.formats.fixups import TEMPLATE, FixUps, read_fixups


@pytest.fixture
def folder(match, tmp_path):
    return shutil.copytree(match.folder, tmp_path / "run")


def fixed(folder, text):
    (folder / "fixups.toml").write_text(text, "utf-8-sig")
    return cvkit.analyse(folder)


def seen(match):
    return match.tracking[match.tracking.source != "imputed"]


@pytest.fixture(scope="module")
def longest(match):
    return match.players.sort_values("seen_s").track_id.iloc[-1]


def test_the_contact_sheet_comes_with_a_file_to_fill_in(folder):
    assert CliRunner().invoke(app, ["tracks", str(folder), "--most", "7"]).exit_code == 0
    sheet = cv2.imread(str(folder / "tracks.png"))
    assert sheet.shape == (584, 1450, 3)
    assert sheet[90:160, 20:68].std() > 15  # a picture of the first player
    assert read_fixups(folder).model_dump() == FixUps().model_dump()


def test_the_examples_in_that_file_are_valid(tmp_path):
    (tmp_path / "fixups.toml").write_text("\n".join(line[2:] for line in TEMPLATE.splitlines()[2:]))
    assert all(read_fixups(tmp_path).model_dump().values())


def test_a_track_is_split_and_merged_again(match, folder, longest):
    split = f"[[split]]\ntrack = {longest}\nat = '0:03'\nnew = 900\n"
    parts = fixed(folder, split)
    spans = seen(parts).groupby("track_id").time_s.agg(["min", "max"])
    assert spans["max"][longest] < 3 <= spans["min"][900]
    assert parts.tracking.number[parts.tracking.track_id == 900].isna().all()
    whole = fixed(folder, split + f"[[merge]]\ntracks = [{longest}, 900]")
    assert seen(whole).track_id.tolist() == seen(match).track_id.tolist()
    assert whole.poses.track_id.tolist() == match.poses.track_id.tolist()


def test_fix_ups_need_no_video_and_last_until_they_are_removed(match, folder, longest):
    (folder / "run.json").write_text((folder / "run.json").read_text().replace("match.mp4", "gone.mp4"))
    kick_s = match.events.query("type == 'pass'").time_s.iloc[0]
    text = f"""
        teams = ["Köln", "Nîmes"]
        rename = [{{ track = {longest}, name = "Zoë", number = 77 }}]
        add = [{{ type = "goal", at = 9, team = 1, track = {longest} }}]
        delete = [{{ type = "pass", at = {kick_s} }}]
    """
    fixed(folder, text)
    again = cvkit.analyse(folder, periods="0-30")
    assert [(team["name"], team["goals"]) for team in again.info["teams"]] == [("Köln", 0), ("Nîmes", 1)]
    assert again.players.query("number == 77")["name"].tolist() == ["Zoë"]
    assert kick_s not in again.events.query("type == 'pass'").time_s.tolist()
    assert (folder / "annotated.mp4").exists()
    assert fixed(folder, "").info["teams"] == match.info["teams"]


def test_fix_ups_survive_the_same_run_and_stop_another(sample, tmp_path):
    track = cvkit.run(sample, tmp_path, video=False, end=1).players.track_id[0]
    fixed(tmp_path, f"[[rename]]\ntrack = {track}\nname = 'Ada'")
    assert "Ada" in set(cvkit.run(sample, tmp_path, video=False, end=1).players["name"])
    with pytest.raises(cvkit.CvkitError, match="other footage"):
        cvkit.run(sample, tmp_path, video=False, start=1, end=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("merge = [{ tracks = [1, 2] }]", "two are in the picture"),
        ("rename = [{ track = 5000, name = 'A' }]", "no track 5000"),
        ("split = [{ track = 1, at = 999 }]", "cannot be split"),
        ("add = [{ type = 'try', at = 3 }]", "add 1 type"),
        ("add = [{ type = 'goal', at = 'soon' }]", "needs a time"),
        ("add = [{ type = 'goal', at = 999 }]", "outside"),
        ("rename = [{ track = 1, nmae = 'A' }]", "nmae"),
        ("teams = Lyon", "line 1"),
    ],
)
def test_a_bad_fix_up_is_named_and_changes_nothing(match, folder, text, cause):
    with pytest.raises(cvkit.CvkitError, match=f"fixups.toml.*{cause}"):
        fixed(folder, text)
    assert cvkit.load(folder).info == match.info


def test_a_fix_up_of_a_track_outside_the_periods_waits_until_it_is_inside(match, folder):
    late = match.players.sort_values("first_s").track_id.iloc[-1]
    fixed(folder, f"rename = [{{ track = {late}, name = 'Ada' }}]")
    assert cvkit.analyse(folder, periods="0-2").players["name"].isna().all()
    assert "Ada" in set(cvkit.analyse(folder, periods="auto").players["name"])
