"""A match's tables, their schemas, and the run folder that holds them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvkit.arrays import Array
from cvkit.camera import ZOOM
from cvkit.errors import CvkitError
from cvkit.pitch import Pitch

RUN_FORMAT = 1
BOX = ["x1", "y1", "x2", "y2"]
CAMERA_COLUMNS = [
    *("pan_deg", "tilt_deg", "roll_deg", "focal_px", "camera_x", "camera_y", "camera_z", "distortion"),
    *("crown_m", "end_offset_m", "side_offset_m", "centre_x", "centre_y", "stretch", "shear"),
]
SCHEMAS: dict[str, dict[str, str]] = {
    "frames": {
        **{"frame": "int64", "time_s": "float64", "period": "Int8", "clock_s": "float64"},
        **{"shot_id": "int32", "view": "str", "homography": "object"},
        **dict.fromkeys(CAMERA_COLUMNS, "float64"),
    },
    "tracking": {
        **{
            "frame": "int64",
            "time_s": "float64",
            "track_id": "int32",
            "role": "str",
            "team": "Int8",
            "number": "Int16",
        },
        **dict.fromkeys(["x", "y", "z", "vx", "vy"], "float32"),
        "source": "str",
        **dict.fromkeys(["sigma_m", *BOX, "confidence"], "float32"),
    },
}
PICTURES = ("annotated.mp4", "annotated.png")
_RECORD = "run.json"


def conformed(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return the table with its schema's columns and types. A column that it lacks is null."""
    return table.reindex(columns=list(SCHEMAS[name])).astype(SCHEMAS[name]).reset_index(drop=True)


@dataclass(repr=False, eq=False)
class Match:
    """A run folder's contents. `info` is its run.json."""

    folder: Path
    info: dict[str, Any]
    frames: pd.DataFrame
    tracking: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Match {self.folder}: {len(self.frames)} frames, {self.info['coverage']['tracked']:.0%} tracked>"

    @property
    def pitch(self) -> Pitch:
        return Pitch(*self.info["pitch_m"])

    @property
    def cameras(self) -> Array:
        """Each frame's camera (frames, 15), as `cvkit.camera` takes it; NaN where there is none."""
        cameras = self.frames[CAMERA_COLUMNS].to_numpy(float, copy=True)
        cameras[:, :ZOOM] = np.radians(cameras[:, :ZOOM])
        cameras[:, ZOOM] = np.log(cameras[:, ZOOM] / self.info["source"]["width"])
        return cameras

    def save(self) -> None:
        """Write the tables over those of any earlier run, whose pictures no longer match them."""
        self.record("writing")
        for name in PICTURES:
            (self.folder / name).unlink(missing_ok=True)
        for name in SCHEMAS:
            table = getattr(self, name)
            schema = pa.Schema.from_pandas(table, preserve_index=False)
            if "homography" in table:  # with no camera at all, its type cannot be inferred
                schema = schema.set(
                    schema.get_field_index("homography"), pa.field("homography", pa.list_(pa.float64()))
                )
            with replacing(self.folder / f"{name}.parquet") as partial:
                table.to_parquet(partial, schema=schema, index=False, compression="zstd")
        self.record("tracked")

    def record(self, state: str) -> None:
        self.info = {"format_version": RUN_FORMAT, "made_by": "cvkit", **self.info, "state": state}
        with replacing(self.folder / _RECORD) as partial:
            partial.write_text(json.dumps(self.info, indent=2) + "\n", "utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only once it is whole."""
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_record(folder: Path) -> dict[str, Any] | None:
    """Return a folder's run.json, or None if cvkit did not write one there."""
    try:
        info = json.loads((folder / _RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(info, dict) or info.get("made_by") != "cvkit":
        return None
    if info.get("format_version") != RUN_FORMAT:
        raise CvkitError(f"{folder} has run format {info.get('format_version')}: upgrade cvkit to use it.")
    return info


def load(folder: str | PathLike[str]) -> Match:
    """Open a run folder."""
    folder = Path(folder)
    if (info := read_record(folder)) is None:
        raise CvkitError(f"{folder} is not a cvkit run folder.")
    if info["state"] == "writing":
        raise CvkitError(f"{folder} was left half written: run it again.")
    try:
        return Match(folder, info, **{name: pd.read_parquet(folder / f"{name}.parquet") for name in SCHEMAS})
    except (OSError, pa.ArrowException) as error:
        raise CvkitError(f"{folder} has a missing or damaged table: run it again.") from error
