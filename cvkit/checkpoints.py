"""Keep what has been seen so far on the disk, so that an interrupted run carries on from there."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np

from cvkit.arrays import Array
from cvkit.folders import UNFINISHED
from cvkit.match import replacing
from cvkit.vision.passages import Passage


@dataclass
class Stretch:
    """Whole shots. Nothing that comes after a cut depends on what came before it."""

    passages: list[Passage] = field(default_factory=list)
    close_ups: Array = field(default_factory=lambda: np.zeros((0, 3)))  # rows of frame, grass and confidence


def fingerprint(files: Sequence[Path], settings: Any) -> str:
    """Return a name that changes with any byte of the files, and with any setting."""
    digest = hashlib.sha256(json.dumps(settings).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


class Checkpoints:
    """Each file holds a stretch, and is named by the frame that follows it."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._folder, self._fingerprint = folder / UNFINISHED, fingerprint

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"{self._fingerprint}-*.npz"))

    @property
    def next_frame(self) -> int:
        return max((int(file.stem.split("-")[1]) for file in self._files()), default=0)

    def add(self, stretch: Stretch, next_frame: int) -> None:
        self._folder.mkdir(exist_ok=True)
        with replacing(self._folder / f"{self._fingerprint}-{next_frame:09}.npz") as partial:
            np.savez(partial, allow_pickle=False, **dict(_flattened(stretch, "")))

    def __iter__(self) -> Iterator[Stretch]:
        for file in self._files():
            with np.load(file) as arrays:
                yield _rebuilt(Stretch, "", arrays)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def _flattened(thing: Any, name: str) -> Iterator[tuple[str, Array]]:
    """Name every array in a tree of dataclasses and lists."""
    if is_dataclass(thing):
        for part in fields(thing):
            yield from _flattened(getattr(thing, part.name), f"{name}.{part.name}")
    elif isinstance(thing, list):
        yield name, np.array(len(thing))
        for index, item in enumerate(thing):
            yield from _flattened(item, f"{name}.{index}")
    else:
        yield name, thing


def _rebuilt(kind: Any, name: str, arrays: Any) -> Any:
    if is_dataclass(kind):
        return kind(*(_rebuilt(part, f"{name}.{key}", arrays) for key, part in get_type_hints(kind).items()))  # type: ignore[operator]
    if getattr(kind, "__origin__", None) is list:
        return [_rebuilt(get_args(kind)[0], f"{name}.{index}", arrays) for index in range(arrays[name])]
    return arrays[name]
