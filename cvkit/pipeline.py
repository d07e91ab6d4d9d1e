"""The main job, from footage to a run folder."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import pandas as pd

from cvkit.errors import CvkitError
from cvkit.folders import run_folder
from cvkit.match import Match, conformed
from cvkit.options import parse_pitch, parse_span
from cvkit.pitch import Pitch
from cvkit.reconstruct.names import name_teams, parse_teams
from cvkit.reconstruct.stitching import mend
from cvkit.reconstruct.summary import coverage, pitch_notes, team_record
from cvkit.reconstruct.tables import build_tables
from cvkit.reconstruct.teams import find_teams
from cvkit.render.annotate import write_annotated
from cvkit.video.footage import Footage
from cvkit.video.source import Frame
from cvkit.vision.cuts import find_cuts
from cvkit.vision.models import Models
from cvkit.vision.passages import Passage, unbroken, wide_passage, with_known_ends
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

    with run_folder(paths, Path(output) if output else None) as folder:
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
            "teams": [
                team_record(team, name, kit) for team, (name, kit) in enumerate(zip(names, lineup.kits, strict=True))
            ],
            "coverage": coverage(frames, tracking),
            "notes": footage.faults + unapplied + pitch_notes(frames, field),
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
    wide = set(frames.frame[frames["view"] == "wide"])
    return frames, with_known_ends([passage for passage in passages if passage.frames[0] in wide], pitch)


@contextmanager
def _timed(timings: dict[str, float], stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    timings[stage] = round(time.perf_counter() - started, 2)
