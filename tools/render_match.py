"""Render a simulated broadcast, with the exact truth beside it."""

from pathlib import Path

import av
import numpy as np
import pandas as pd
import typer
from rich.progress import track

from cvkit.options import parse_pitch
from cvkit.schemas import conformed
from cvkit.video.encode import VideoWriter
from tools.studio.director import Shot, broadcast, match_order, running_order
from tools.studio.play import HZ, Play
from tools.studio.scene import Scene

_SOUND_HZ = 48_000


def truth_path(video: Path, table: str) -> Path:
    return video.with_suffix(f".{table}.parquet")


def main(
    video: Path,
    seconds: float = 60,
    seed: int = 1,
    kits: str = "red-white",
    half_shadow: bool = False,
    pitch: str = "105x68",
    cuts: bool = True,
    whole_match: bool = False,
    height: int = 720,
    crf: int = 22,
) -> None:
    """Write VIDEO, and beside it NAME.frames.parquet, NAME.tracking.parquet and NAME.events.parquet.

    KITS is red-white, stripes, pale or green. A whole match has a warm-up, two halves and an interval.
    """
    scene, size = Scene(seed, seconds, kits, half_shadow, parse_pitch(pitch), whole_match), (height * 16 // 9, height)
    if whole_match:
        shots = match_order(scene.play, seconds, scene.rng)
    else:
        shots = running_order(seconds, scene.rng) if cuts else [Shot("wide", 0, seconds)]
    frames, tracking = [], []
    with VideoWriter(video, size, HZ, sound=True, crf=crf) as writer:
        for image, frame, rows in track(broadcast(scene, shots, size), "Rendering", seconds * HZ):
            writer.write(frame["time_s"], image)
            writer.hear(frame["time_s"], _crowd(scene.rng))
            frames.append(frame)
            tracking += rows
    truth = {"frames": pd.DataFrame(frames), "tracking": pd.DataFrame(tracking), "events": true_events(scene.play)}
    for period, (start_s, end_s) in enumerate(scene.play.periods, 1):
        truth["frames"].loc[truth["frames"].time_s.between(start_s, end_s), "period"] = period
    for name, table in truth.items():
        conformed(table[table.time_s < seconds], name).to_parquet(truth_path(video, name), compression="zstd")


def true_events(play: Play) -> pd.DataFrame:
    events = pd.DataFrame(play.events)
    return events.assign(frame=(events.time_s * HZ).round())


def _crowd(rng: np.random.Generator) -> av.AudioFrame:
    """Return one frame's worth of murmur."""
    murmur = np.convolve(rng.normal(0, 0.01, _SOUND_HZ // HZ), np.hanning(40), "same")
    sound = av.AudioFrame.from_ndarray(murmur[None].astype(np.float32), "fltp", "mono")
    sound.sample_rate = _SOUND_HZ
    return sound


if __name__ == "__main__":
    typer.run(main)
