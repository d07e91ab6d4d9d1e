import cv2
import numpy as np
import pytest

import cvkit
from cvkit.camera import PX
from cvkit.video.footage import Footage
from cvkit.video.source import Converter
from cvkit.vision.cuts import find_cuts
from cvkit.vision.motion import SceneryFollower
from cvkit.vision.replays import Span, between_wipes, choose_replays


def panned(picture, by_px):
    return cv2.warpAffine(picture, np.array([[1.0, 0, by_px], [0, 1, 0]]), (1280, 720), borderMode=cv2.BORDER_REFLECT)


def unnamed(match):
    """The players whom only their movement could link from one shot to the next."""
    return match.tracking.query("role == 'player' and number.isna() and source != 'imputed'")


@pytest.fixture(scope="module")
def later(sample):
    """The sample's last two seconds: wide play again, mirrored so that it is elsewhere on the pitch."""
    footage = Footage([sample], start_s=Footage([sample]).duration_s - 2.1)
    return [cv2.flip(picture, 1) for picture in map(Converter(footage.size), footage.frames())]


def test_a_cut_is_found_to_the_frame_and_a_fast_pan_is_not_one(pictures, later, write_video):
    video = write_video([panned(pictures[0], 40 * min(step, 10)) for step in range(15)] + later[:10])
    assert [glance.frame.index for glance in find_cuts(Footage([video]).frames()) if glance.starts_shot] == [0, 15]


def test_no_track_crosses_a_dissolve_between_two_wide_shots(pictures, later, write_video, tmp_path):
    mixed = [cv2.addWeighted(pictures[30 + step], 1 - step / 12, later[step], step / 12, 0) for step in range(12)]
    match = cvkit.run(write_video(pictures[:30] + mixed + later[12:45]), tmp_path / "run", video=False)
    spans = unnamed(match).groupby("track_id").frame.agg(["min", "max"])
    assert (spans["max"] < 42).sum() > 8
    assert (spans["min"] > 30).sum() > 8
    assert not ((spans["min"] < 30) & (spans["max"] > 42)).any()


def test_no_track_crosses_an_edit_within_one_cameras_view(sample, write_video, tmp_path):
    footage = Footage([sample], end_s=5)
    convert = Converter(footage.size)
    video = write_video([convert(frame) for frame in footage.frames() if not 25 <= frame.index < 100])
    people = unnamed(cvkit.run(video, tmp_path / "run", video=False))
    before, after = (set(ids) for _, ids in people.groupby(people.frame >= 25).track_id)
    assert not before & after


def test_slow_motion_is_a_replay_even_without_a_wipe(pictures, later, write_video, tmp_path):
    slowed = [picture for picture in later[:25] for _ in range(2)]
    views = cvkit.run(write_video(pictures + slowed), tmp_path / "run", video=False).frames["view"]
    assert views.tolist() == ["wide"] * 50 + ["replay"] * 50


def test_another_graphic_in_the_channels_colours_is_not_the_wipe():
    middles, grassy = np.full((500, 6, 8, 3), (60, 135, 95), np.uint8), np.ones(500, bool)
    for first, white in ((100, np.s_[2:4, 3:5]), (250, np.s_[2:4, 3:5]), (400, np.s_[1:2, 2:6])):
        middles[first : first + 10], grassy[first : first + 10] = (220, 30, 35), False
        middles[first : first + 10, *white] = 140
    closed = [span for span in between_wipes(np.arange(500) / 25, middles, grassy) if span.is_closed]
    assert closed == [Span(100, 259)]


def test_live_play_between_two_replays_is_not_a_third():
    spans = [Span(0, 110), Span(100, 310), Span(300, 400)]
    assert choose_replays(spans, [0, 1, 0]) == spans[::2]


def test_of_two_spans_that_share_a_wipe_the_slower_is_the_replay():
    spans = [Span(0, 110), Span(100, 310)]
    assert choose_replays(spans, [0.1, 0.6]) == spans[1:]


def test_footage_may_end_in_the_middle_of_a_replay():
    spans = [Span(0, 110, is_closed=False), Span(100, 210), Span(200, 410), Span(400, 450, is_closed=False)]
    assert choose_replays(spans, [0.1, 0.6, 0.1, 0.6]) == spans[1::2]


def test_a_caption_does_not_hide_a_pan(pictures):
    caption = cv2.resize(np.random.default_rng(0).integers(0, 255, (40, 128, 3), np.uint8), (1280, 400))
    follower = SceneryFollower()
    for by_px in (0, 12):
        flow = follower.follow(np.r_[panned(pictures[0], by_px)[:320], caption])
    assert (flow[1] - flow[0]).mean(0) / PX == pytest.approx([12, 0], abs=0.5)
