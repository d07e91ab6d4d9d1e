"""The main job on the rendered sample, whose truth is exact, with the shipped weights."""

import shutil

import av
import cv2
import numpy as np
import pandas as pd
import pytest

import cvkit
from cvkit.camera import aimed
from cvkit.match import RUN_FORMAT, TABLES
from cvkit.pitch import Pitch
from cvkit.schemas import SCHEMAS
from cvkit.video.footage import Footage
from cvkit.video.source import Converter
from tools.score_rendered import figures, match_figures
from tools.studio.scene import Scene


@pytest.fixture(scope="module")
def scores(match, sample):
    return figures(match, sample)


@pytest.fixture(scope="module")
def across_cuts(match, sample):
    return match_figures(match, sample)


def people(match):
    return match.tracking.query("role != 'ball' and source != 'imputed'")


def test_people_are_where_they_really_were_and_move_as_fast(scores):
    assert scores["error_m"] < 0.2
    assert scores["speed_error"] < 0.2
    assert scores["HOTA"] > 0.83


def test_everyone_has_his_team_and_role(scores):
    assert min(scores["team"], scores["role"]) > 0.98


def test_the_ball_is_followed(scores):
    assert min(scores["ball_recall"], scores["ball_precision"]) > 0.85


def test_live_play_gets_positions_and_replays_and_close_ups_show_none(match, scores):
    assert scores["live_placed"] > 0.98
    assert scores["replay_unplaced"] > 0.98
    assert scores["view"] > 0.95
    not_wide = match.frames[match.frames["view"] != "wide"]
    assert set(not_wide["view"]) >= {"closeup", "replay"}
    assert not_wide.homography.isna().all()
    assert set(match.tracking.source[match.tracking.frame.isin(not_wide.frame)]) == {"imputed"}


def test_players_keep_their_ids_and_numbers_across_the_cuts(match, across_cuts):
    assert across_cuts["IDF1"] > 0.75
    assert across_cuts["numbered_rows"] > 0.4
    assert across_cuts["numbered_rows_right"] > 0.97
    assert not match.tracking.duplicated(["frame", "track_id"]).any()


def test_a_clip_has_its_events_and_its_lofted_balls_but_no_clock(match, across_cuts):
    assert across_cuts["event_F1"] > 0.75
    assert across_cuts["air_ball_median_m"] < 2
    assert match.frames.clock_s.isna().all()


def test_the_five_nearest_the_ball_are_posed_and_runners_face_the_way_that_they_run(match):
    ball = match.tracking.query("role == 'ball'")[["frame", "x", "y"]].dropna()
    rows = people(match).merge(ball, on="frame", suffixes=("", "_ball")).merge(match.poses, "left")
    nearest = rows[np.hypot(rows.x - rows.x_ball, rows.y - rows.y_ball).groupby(rows.frame).rank() <= 5]
    assert nearest.keypoints[nearest.source == "detected"].notna().mean() > 0.99
    runners = rows[np.hypot(rows.vx, rows.vy) > 3]
    assert ((np.degrees(np.arctan2(runners.vy, runners.vx)) - runners.facing_deg + 180) % 360 - 180).abs().median() < 25
    assert not match.poses.fallen.any()


def test_the_homography_puts_people_at_their_feet(match):
    rows = people(match).query("frame == 50 and y2 < 715")
    matrix = match.frames.homography[50].reshape(3, 3)
    feet = cv2.perspectiveTransform(rows[["x", "y"]].to_numpy(float)[None], matrix)[0]
    assert np.median(np.hypot(*(feet - np.c_[(rows.x1 + rows.x2) / 2, rows.y2]).T)) < 6


def test_teams_are_named_by_their_shirts_with_the_darker_first(match):
    assert [team["name"] for team in match.info["teams"]] == ["Northwind", "Halcyon"]


def test_the_folder_loads_as_it_was_returned(match):
    loaded = cvkit.load(match.folder)
    assert loaded.info == match.info
    assert loaded.info["state"] == "complete"
    for name in TABLES:
        assert list(getattr(loaded, name)) == list(SCHEMAS[name])
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(match, name))
    np.testing.assert_array_equal(loaded.cameras, match.cameras)


def test_the_annotated_video_plays_everywhere_and_keeps_its_sound(match):
    path = match.folder / "annotated.mp4"
    with av.open(str(path)) as container:
        video, sound = container.streams.video[0], container.streams.audio[0]
        assert (video.codec_context.name, video.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert video.frames == len(match.frames)
        assert float(sound.duration * sound.time_base) == pytest.approx(len(match.frames) / 25, abs=0.1)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_the_annotated_video_marks_each_person(match, pictures):
    footage = Footage([match.folder / "annotated.mp4"], end_s=0.01)
    drawn = cv2.absdiff(Converter(footage.size)(next(footage.frames())), pictures[0]).max(2) > 50
    for row in people(match).query("frame == 0 and y2 < 690 and x1 > 20 and x2 < 1260").itertuples():
        assert drawn[int(row.y2) - 10 : int(row.y2) + 25, int(row.x1) - 15 : int(row.x2) + 15].sum() > 20


def test_the_same_input_gives_the_same_tables(sample, tmp_path):
    first, second = (cvkit.run(sample, tmp_path / name, video=False, end=2) for name in "ab")
    pd.testing.assert_frame_equal(first.tracking, second.tracking)


def test_start_and_end_keep_the_frame_numbers_of_the_source(sample, tmp_path):
    part = cvkit.run(sample, tmp_path, video=False, start="0:01", end=3)
    assert part.frames.frame.tolist() == list(range(25, 75))
    assert part.frames.time_s.iloc[0] == 1
    assert part.tracking.frame.agg(["min", "max"]).tolist() == [25, 74]


def test_a_second_half_continues_the_frames_and_the_clock(pictures, write_video, tmp_path):
    halves = [write_video(pictures[:30], "1.mp4"), write_video(pictures[:30], "2.mp4")]
    both = cvkit.run(halves, tmp_path / "run")
    assert both.frames.time_s.tolist() == pytest.approx(np.arange(60) / 25)
    assert both.info["source"]["files"][1]["first_frame"] == 30
    assert both.frames.period.tolist() == [1] * 30 + [2] * 30


def test_a_still_gets_positions_and_a_picture(match, pictures, tmp_path):
    cv2.imwrite(str(tmp_path / "still.png"), pictures[20])
    still = cvkit.run(tmp_path / "still.png", tmp_path / "run")
    alone, in_video = (rows[["x", "y"]].to_numpy() for rows in (people(still), people(match).query("frame == 20")))
    assert abs(len(alone) - len(in_video)) <= 2
    assert np.median(np.linalg.norm(alone[:, None] - in_video, axis=2).min(1)) < 0.5
    assert still.tracking.vx.isna().all()
    assert cv2.imread(str(still.folder / "annotated.png")).shape == pictures[20].shape


def test_a_folder_of_frames_is_tracked_like_a_video(pictures, tmp_path):
    (folder := tmp_path / "frames").mkdir()
    for number, picture in enumerate(pictures[:20]):
        cv2.imwrite(str(folder / f"{number}.jpg"), picture)
    frames = cvkit.run(folder, tmp_path / "run")
    assert frames.info["coverage"]["tracked"] == 1
    assert (frames.folder / "annotated.mp4").exists()


def test_people_on_unmarked_grass_get_boxes_but_no_metres(match, pictures, tmp_path):
    rng = np.random.default_rng(0)
    field = (np.median(pictures[0][400:], (0, 1)) + rng.normal(0, 2, (720, 1280, 1))).astype(np.uint8)
    for x1, y1, x2, y2 in people(match).query("frame == 0")[["x1", "y1", "x2", "y2"]].to_numpy(int):
        field[y1:y2, x1:x2] = pictures[0][y1:y2, x1:x2]
    cv2.imwrite(str(tmp_path / "park.png"), field)
    park = cvkit.run(tmp_path / "park.png", tmp_path / "run")
    assert len(people(park)) > 8
    assert park.tracking.x.isna().all()
    assert cvkit.load(park.folder).frames.homography.isna().all()


def test_a_short_pitch_is_measured_and_named(write_video, tmp_path):
    scene = Scene(4, 4, "red-white", pitch=Pitch(100, 68))
    cameras = [aimed(scene.main_position, np.array([x, 3]), 50) for x in np.linspace(0, 36, 60)]
    video = write_video([scene.draw(step / 25, camera, (960, 540))[0] for step, camera in enumerate(cameras)])
    (note,) = cvkit.run(video, tmp_path / "run", video=False).info["notes"]
    assert "--pitch 100x68" in note
    assert cvkit.run(video, tmp_path / "run", video=False, pitch="100x68").info["notes"] == []


def test_a_folder_from_a_newer_release_says_so(match, tmp_path):
    record = shutil.copytree(match.folder, tmp_path / "run") / "run.json"
    record.write_text(record.read_text().replace(f'"format_version": {RUN_FORMAT}', '"format_version": 99'))
    with pytest.raises(cvkit.CvkitError, match="upgrade"):
        cvkit.load(record.parent)
