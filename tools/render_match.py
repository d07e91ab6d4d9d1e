"""Render a simulated broadcast, with the exact truth beside it."""

from pathlib import Path

import av
import numpy as np
import pandas as pd
import typer
from rich.progress import track

from cvkit.match import conformed
from cvkit.options import parse_pitch
from cvkit.video.encode import VideoWriter
from tools.studio.director import Shot, broadcast, running_order
from tools.studio.play import HZ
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
    height: int = 720,
    crf: int = 22,
) -> None:
    """Write VIDEO, and beside it NAME.frames.parquet and NAME.tracking.parquet.

    KITS is red-white, stripes, pale or green.
    """
    scene, size = Scene(seed, seconds, kits, half_shadow, parse_pitch(pitch)), (height * 16 // 9, height)
    shots = running_order(seconds, scene.rng) if cuts else [Shot("wide", 0, seconds)]
    frames, tracking = [], []
    with VideoWriter(video, size, HZ, sound=True, crf=crf) as writer:
        for image, frame, rows in track(broadcast(scene, shots, size), "Rendering", seconds * HZ):
            writer.write(frame["time_s"], image)
            writer.hear(frame["time_s"], _crowd(scene.rng))
            frames.append(frame)
            tracking += rows
    for name, table in (("frames", frames), ("tracking", tracking)):
        conformed(pd.DataFrame(table), name).to_parquet(truth_path(video, name), compression="zstd")


def _crowd(rng: np.random.Generator) -> av.AudioFrame:
    """Return one frame's worth of murmur."""
    murmur = np.convolve(rng.normal(0, 0.01, _SOUND_HZ // HZ), np.hanning(40), "same")
    sound = av.AudioFrame.from_ndarray(murmur[None].astype(np.float32), "fltp", "mono")
    sound.sample_rate = _SOUND_HZ
    return sound


if __name__ == "__main__":
    typer.run(main)
