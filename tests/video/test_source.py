import socket
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from cvkit import CvkitError
from cvkit.video.encode import VideoWriter
from cvkit.video.footage import Footage
from cvkit.video.source import Converter


def encode(path, times_ms, rotation=0, pixel_aspect=1):
    """Write a 128x96 video whose top left corner is white."""
    image = np.zeros((96, 128, 3), np.uint8)
    image[:32, :32] = 255
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"bf": "0"})
        codec = stream.codec_context
        codec.width, codec.height, codec.time_base = 128, 96, Fraction(1, 1000)
        codec.sample_aspect_ratio = Fraction(pixel_aspect)
        if rotation:
            stream.set_display_rotation(rotation)
        for time_ms in times_ms:
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Footage([path])


def times(footage):
    return [frame.time_s for frame in footage.frames()]


def test_time_comes_from_the_timestamps_and_starts_at_zero(tmp_path):
    footage = encode(tmp_path / "vidéo 100%d.mkv", [5000, 5040, 5200, 5220])
    assert times(footage) == pytest.approx([0, 0.04, 0.2, 0.22])
    assert not footage.sources[0].faults


def test_a_clock_that_jumps_does_not_stretch_the_match(tmp_path):
    assert times(encode(tmp_path / "a.mkv", [0, 40, 80, 900_000, 900_040]))[-1] < 1


def test_a_phone_video_is_turned_upright(tmp_path):
    footage = encode(tmp_path / "a.mp4", [0, 40], rotation=90)  # anticlockwise
    image = Converter(footage.size)(next(footage.frames()))
    assert image.shape[:2] == (128, 96)
    assert image[-10, 10].min() > 200


def test_anamorphic_pixels_are_made_square(tmp_path):
    assert encode(tmp_path / "a.mp4", [0, 40], pixel_aspect=2).size == (256, 96)


def test_frames_are_read_in_number_order_without_the_folders_clutter(tmp_path):
    for number in (1, 2, 10):
        cv2.imwrite(str(tmp_path / f"frame{number}.png"), np.full((64, 64, 3), number, np.uint8))
    (tmp_path / "._frame1.png").write_bytes(b"macOS")
    (tmp_path / "Thumbs.db").write_bytes(b"Windows")
    footage = Footage([tmp_path], fps=10)
    assert [Converter(footage.size)(frame)[0, 0, 0] for frame in footage.frames()] == [1, 2, 10]
    assert times(footage) == [0, 0.1, 0.2]


def test_a_playlist_cannot_send_us_to_a_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n")
        with pytest.raises(CvkitError):
            Footage([tmp_path / "a.m3u8"])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_sound_that_starts_late_stays_with_its_picture(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", (64, 64), 25, sound=True) as writer:
        for number in range(50):
            writer.write(number / 25, np.zeros((64, 64, 3), np.uint8))
        whistle = av.AudioFrame.from_ndarray(np.sin(np.arange(22050, dtype=np.float32) / 4)[None] / 2, "fltp", "mono")
        whistle.sample_rate = 44100
        writer.hear(1.2, whistle)
    loud = []
    list(
        Footage([tmp_path / "a.mp4"]).frames(hear=lambda at, sound: sound.to_ndarray().max() > 0.1 and loud.append(at))
    )
    assert (loud[0], loud[-1]) == pytest.approx((1.2, 1.7), abs=0.04)
