"""Time `cvkit run` beside a plain transcode of the same video. Needs ffmpeg, and a quiet Unix machine."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typer

FFMPEG = ["ffmpeg", "-v", "error", "-y"]


def measure(command: list[str | Path]) -> tuple[float, float]:
    """Return the wall time in seconds, and the peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(clips: list[Path], seconds: int = 120, repeats: int = 3) -> None:
    """Join CLIPS, again and again, into SECONDS of 720p25 with sound, and time each job on that."""
    with TemporaryDirectory() as scratch:
        reel, video, folder = (Path(scratch) / name for name in ("reel.mp4", "match.mp4", "run"))
        inputs = [word for clip in clips for word in ("-i", str(clip))]
        scaled = "".join(f"[{n}:v]scale=1280:720,setsar=1,fps=25[v{n}];" for n in range(len(clips)))
        joined = "".join(f"[v{n}]" for n in range(len(clips))) + f"concat={len(clips)}"
        measure(
            [*FFMPEG, *inputs, "-filter_complex", scaled + joined, "-an", "-preset", "veryfast", "-crf", "20", reel]
        )
        sound = ["-f", "lavfi", "-i", "anoisesrc=color=pink:amplitude=0.1", "-ac", "2"]
        measure([*FFMPEG, "-stream_loop", "-1", "-i", reel, *sound, "-t", str(seconds), "-c:v", "copy", video])
        cvkit = Path(sys.executable).with_name("cvkit")
        python = "import sys, cvkit; cvkit.run(*sys.argv[1:], video=False)"
        jobs: dict[str, list[str | Path]] = {
            "transcode": [*FFMPEG, "-i", video, "-c:v", "libx264", "-preset", "veryfast", reel],
            "cvkit run": [cvkit, "run", video, "-o", folder],
            "cvkit run --no-video": [cvkit, "run", video, "-o", folder, "--no-video"],
            "cvkit.run(video=False)": [sys.executable, "-c", python, video, folder],
        }
        rows = [(name, *measure(command)) for _ in range(repeats) for name, command in jobs.items()]
    table = pd.DataFrame(rows, columns=["job", "wall_s", "peak_mb"]).groupby("job", sort=False).median()
    print(table.assign(ratio=table.wall_s / table.wall_s["transcode"]).round(2).to_string())


if __name__ == "__main__":
    typer.run(main)
