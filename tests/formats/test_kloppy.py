from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from kloppy import tracab
from kloppy.domain import Orientation

import cvkit

SAMPLES = Path(str(files("kloppy"))) / "tests" / "files"
PROVIDERS = {
    "hawkeye": "hawkeye_2_46.football.samples.ball hawkeye_2_46.football.samples.centroids hawkeye_meta.json",
    "metrica": "metrica_home.csv metrica_away.csv",
    "metrica-epts": "epts_metrica_metadata.xml epts_metrica_tracking.txt",
    "pff": "pff_metadata_3812.json pff_rosters_3812.json pff_3812.jsonl",
    "secondspectrum": "second_spectrum_fake_metadata.xml second_spectrum_fake_data.jsonl",
    "signality": "signality_meta_data.json signality_venue_information.json signality_p1_raw_data_subset.json",
    "skillcorner": "skillcorner_meta_data.json skillcorner_v3_raw_data.jsonl",
    "sportec": "sportec_meta.xml sportec_positional.xml",
    "statsperform": "statsperform_tracking_ma1.json statsperform_tracking_ma25.txt",
    "tracab": "tracab_meta.xml tracab_raw.dat",
}


def analyse(provider, names, folder):
    return cvkit.analyse([SAMPLES / name for name in names.split()], folder, provider=provider)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_providers_tracking_lands_on_the_pitch(provider, tmp_path):
    analyse(provider, PROVIDERS[provider], tmp_path)
    rows = cvkit.load(tmp_path).tracking
    assert set(rows.team.dropna()) == {0, 1}
    assert 15 < rows.x.abs().max() < 60
    assert 15 < rows.y.abs().max() < 42
    assert not rows.duplicated(["frame", "track_id"]).any()


def test_a_dataset_gives_the_same_metres_in_any_of_kloppys_coordinates(tmp_path):
    paths = [SAMPLES / name for name in PROVIDERS["tracab"].split()]
    own, kloppys = (
        cvkit.analyse(tracab.load(*paths, coordinates=name), tmp_path / name).tracking.query("source == 'detected'")
        for name in ("tracab", "kloppy")
    )
    np.testing.assert_allclose(own[["x", "y"]], kloppys[["x", "y"]], atol=0.02)


def test_files_in_the_wrong_order_are_refused(tmp_path):
    with pytest.raises(cvkit.CvkitError, match="META RAW, in that order"):
        analyse("tracab", "tracab_raw.dat tracab_meta.xml", tmp_path)


def test_a_match_goes_to_kloppy_and_back(table, tmp_path):
    match = cvkit.analyse(table[(table.x < 30) | (table.time_s < 40)], tmp_path / "there")
    dataset = match.to_kloppy()
    assert dataset.metadata.orientation == Orientation.HOME_AWAY
    first = table.query("frame == 750 and track_id == 3").iloc[0]
    turned = dataset.transform(to_coordinate_system="kloppy").to_df().iloc[0]
    assert [turned["3_x"], turned["3_y"]] == pytest.approx([first.x / 105 + 0.5, 0.5 - first.y / 68], abs=1e-3)
    back, columns = cvkit.analyse(dataset, tmp_path / "back"), ["frame", "track_id", "team", "x", "y"]
    a, b = (each.tracking.query("source == 'detected' and team.notna()")[columns] for each in (match, back))
    np.testing.assert_allclose(a.astype(float), b.astype(float), atol=1e-4)


def test_a_whole_broadcast_match_has_its_substitutions_and_no_corner_in_open_play(tmp_path):
    """Bayern 4, Dortmund 0, in November 2019."""
    match = analyse("skillcorner", "skillcorner_match_data.json skillcorner_structured_data.json", tmp_path)
    events, names = match.events, match.players.set_index("track_id")["name"]
    came_on = {name.split()[-1] for name in events.receiver_id[events.type == "substitution"].map(names)}
    assert came_on == {"Guerreiro", "Reus", "Alcacer", "Coutinho", "Alcantara", "Perisic"}
    assert match.info["teams"][1]["goals"] == 0 < match.info["teams"][0]["goals"] <= 4
    corners = events[events.type == "corner"]
    assert len(corners)
    for time_s in corners.time_s:
        assert not match.frames.in_play[match.frames.time_s.between(time_s - 8, time_s - 1)].any()
