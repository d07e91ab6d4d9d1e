"""Choose a run's folder, without putting anybody's files at risk."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cvkit.errors import CvkitError
from cvkit.match import PICTURES, read_record


@contextmanager
def run_folder(paths: Sequence[Path], output: Path | None) -> Iterator[Path]:
    """Yield a folder that is ours to write, and take it away again if it is new and stays empty."""
    sources = [path.resolve() for path in paths]
    folder = output or Path("runs") / (sources[0].name if sources[0].is_dir() else paths[0].stem)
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
