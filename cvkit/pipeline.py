"""The main job, from footage to a run folder."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cvkit.errors import CvkitError
from cvkit.match import PICTURES, Match, conformed, read_record
from cvkit.options import parse_pitch, parse_span
from cvkit.pitch import Pitch
from cvkit.reconstruct.names import describe, name_teams, parse_teams
from cvkit.reconstruct.stitching import mend
from cvkit.reconstruct.tables import build_tables
from cvkit.reconstruct.teams import find_teams
from cvkit.render.annotate import write_annotated
from cvkit.video.footage import Footage
from cvkit.video.source import Frame
from cvkit.vision.cuts import find_cuts
from cvkit.vision.models import Models
from cvkit.vision.passages import Passage, unbroken, wide_passage
from cvkit.vision.shots import Timeline
from cvkit.vision.watching import watch

Location = str | PathLike[str]
Progress = Callable[[str, float, float], None]  # the stage, then the seconds of footage done and in all


def run(
    inputs: Location | Sequence[Location],
    output: Location | None = None,
    *,
    video: bool = True,
    start: float | str | None = None,
    end: float | str | None = None,
    teams: str | None = None,
    pitch: str = "105x68",
    fps: float = 25.0,
    weights: Location | None = None,
    progress: Progress | None = None,
) -> Match:
    """Track a video, an image or a folder of frames, and write a run folder.

    Two inputs are the two halves of one match. The options are those of `cvkit run`. Anything that
    the caller can put right raises `CvkitError`.
    """
    paths = [Path(path) for path in ([inputs] if isinstance(inputs, str | PathLike) else inputs)]
    if not 1 <= len(paths) <= 2:
        raise CvkitError(f"Give one input, or the two halves of one match, not {len(paths)}.")
    if not 0 < fps <= 1000:
        raise CvkitError(f"--fps must be above 0 and at most 1000, not {fps:g}.")
    field, wanted = parse_pitch(pitch), parse_teams(teams) if teams else []
    footage = Footage(paths, *parse_span(start, end), fps)
    timings: dict[str, float] = {}

    def reported(stage: str) -> Callable[[Frame], None]:
        return lambda frame: progress(stage, frame.time_s - footage.start_s, footage.duration_s) if progress else None

    with _run_folder(paths, output) as folder:
        with _timed(timings, "vision"):
            models = Models(Path(weights) if weights else None)
            frames, passages = _observe(footage, models, field, reported("Tracking"))
        with _timed(timings, "reconstruct"):
            lineup = find_teams(passages, field)
            names, unapplied = name_teams(wanted, lineup.kits, lineup.grass)
            frames, tracking = build_tables(frames, passages, lineup.identities, footage.size, field)
            frames, tracking = conformed(frames, "frames"), conformed(tracking, "tracking")
        info = {
            "cvkit_version": version("cvkit"),
            "source": footage.described(),
            "options": {"video": video, "start": start, "end": end, "teams": teams, "pitch": pitch, "fps": fps},
            "models": models.versions,
            "pitch_m": [field.length_m, field.width_m],
            "teams": [_team(team, name, kit) for team, (name, kit) in enumerate(zip(names, lineup.kits, strict=True))],
            "coverage": _coverage(frames, tracking),
            "notes": [fault for source in footage.sources for fault in source.faults]
            + unapplied
            + _pitch_notes(frames, field),
            "timings_s": timings,
        }
        match = Match(folder, info, frames, tracking)
        match.save()
        if video:
            with _timed(timings, "render"):
                write_annotated(match, footage, reported("Drawing"))
        match.record("complete")
    return match


def _observe(
    footage: Footage, models: Models, pitch: Pitch, report: Callable[[Frame], None]
) -> tuple[pd.DataFrame, list[Passage]]:
    """Return each frame's shot and view, and the passages of wide live play."""
    timeline, passages, (width, height) = Timeline(), [], footage.size
    glances = timeline.note_frames(find_cuts(footage.frames(report)))
    for samples in unbroken(timeline.note_samples(watch(glances, footage.size, models))):
        if passage := wide_passage(samples, height / width, pitch, brief_footage=footage.duration_s < 1):
            passage.tracks = mend(passage.tracks, len(samples))
            passages.append(passage)
    if not len(timeline):
        raise CvkitError(f"{footage.name} has no frames between --start and --end.")
    if not passages and not timeline.shows_people_on_grass:
        raise CvkitError(f"Found no football in {footage.name}: it never shows people on a pitch.")
    frames = pd.DataFrame(timeline.shots(passages))
    live = set(frames.frame[frames.view == "wide"])
    return frames, [passage for passage in passages if passage.frames[0] in live]


@contextmanager
def _run_folder(paths: Sequence[Path], output: Location | None) -> Iterator[Path]:
    """Yield a folder that is ours to write, and take it away again if it is new and stays empty."""
    sources = [path.resolve() for path in paths]
    folder = Path(output) if output else Path("runs") / (sources[0].name if sources[0].is_dir() else paths[0].stem)
    if is_new := not folder.exists():
        folder.mkdir(parents=True)
    elif not folder.is_dir() or any(folder.iterdir()):
        if (earlier := read_record(folder)) is None:
            raise CvkitError(f"{folder} exists and is not a cvkit run folder: choose another with -o.")
        if not output and [Path(file["path"]) for file in earlier["source"]["files"]] != sources:
            raise CvkitError(f"{folder} holds the run of other footage: choose a folder with -o.")
        if any((folder / name).resolve() in sources for name in PICTURES):
            raise CvkitError(f"This run would overwrite its own input in {folder}: choose another folder with -o.")
    if not os.access(folder, os.W_OK):
        raise CvkitError(f"Cannot write to {folder}: choose another folder with -o.")
    try:
        yield folder
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def _timed(timings: dict[str, float], stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    timings[stage] = round(time.perf_counter() - started, 2)


def _team(team: int, name: str | None, kit: Any) -> dict[str, Any]:
    shirt, shorts, socks = [None] * 3 if np.isnan(kit).any() else map(describe, kit)
    return {"team": team, "name": name, "shirt": shirt, "shorts": shorts, "socks": socks}


def _pitch_notes(frames: pd.DataFrame, pitch: Pitch) -> list[str]:
    """Only a shot that sees both the middle and an end can measure the length; the rest report about 0."""
    offsets = frames.groupby("shot_id").end_offset_m.median().dropna()
    measured = offsets[offsets.abs() > 0.1]
    if measured.empty or abs(measured.median()) < 1:
        return []
    size = f"{pitch.length_m + 2 * measured.median():.0f}x{pitch.width_m:g}"
    return [f"The pitch looks like {size} m, so positions are stretched. For true metres, use --pitch {size}."]


def _coverage(frames: pd.DataFrame, tracking: pd.DataFrame) -> dict[str, float]:
    """Return shares of the frames."""
    placed = tracking[tracking.x.notna()]
    counts = {
        **{view: (frames.view == view).sum() for view in ("wide", "closeup", "replay", "other")},
        "calibrated": frames.homography.notna().sum(),
        "tracked": placed.frame[placed.role != "ball"].nunique(),
        "ball": (tracking.role == "ball").sum(),
    }
    return {name: round(int(count) / len(frames), 4) for name, count in counts.items()}
