"""The columns of each table, and their types."""

import pandas as pd
import pyarrow as pa

BOX = ["x1", "y1", "x2", "y2"]
CAST = ["role", "team", "number"]  # what is the same in every row of a track
CAMERA_COLUMNS = [
    *("pan_deg", "tilt_deg", "roll_deg", "focal_px", "camera_x", "camera_y", "camera_z", "distortion"),
    *("crown_m", "end_offset_m", "side_offset_m", "centre_x", "centre_y", "stretch", "shear"),
]
RESTARTS = ("corner", "throw_in", "goal_kick", "free_kick", "penalty", "kick_off")
KICKS = ("pass", "shot", "clearance")
EVENT_TYPES = (*KICKS, "carry", "goal", "loss", "out", *RESTARTS, "foul", "offside", "substitution")

_WHEN = {"frame": "int64", "time_s": "float64"}
_CLOCK = {"period": "Int8", "clock_s": "float64"}
SCHEMAS: dict[str, dict[str, str]] = {
    "frames": {
        **_WHEN,
        **_CLOCK,
        **{"shot_id": "int32", "view": "str", "homography": "object"},
        **dict.fromkeys(CAMERA_COLUMNS, "float64"),
        **{"attack_x": "Int8", "in_play": "boolean", "holder_id": "Int32"},
        **{"possession_id": "Int32", "possession_team": "Int8"},
    },
    "tracking": {
        **_WHEN,
        **{"track_id": "int32", "role": "str", "team": "Int8", "number": "Int16"},
        **dict.fromkeys(["x", "y", "z", "vx", "vy"], "float32"),
        "source": "str",
        **dict.fromkeys(["sigma_m", *BOX, "confidence"], "float32"),
    },
    "poses": {
        "frame": "int64",
        "track_id": "int32",
        "keypoints": "object",
        "facing_deg": "float32",
        "fallen": "boolean",
    },
    "events": {
        **_WHEN,
        **_CLOCK,
        **{"type": "str", "team": "Int8", "track_id": "Int32"},
        **dict.fromkeys(["x", "y", "end_x", "end_y"], "float32"),
        **{"end_time_s": "float64", "receiver_id": "Int32", "outcome": "str", "possession_id": "Int32"},
        **{"confidence": "float32", "source": "str"},
    },
    "players": {
        **{"track_id": "int32", "team": "Int8", "role": "str", "number": "Int16", "name": "str", "source_id": "str"},
        **dict.fromkeys(["first_s", "last_s", "seen_s", "identified", "distance_m"], "float64"),
        "sprints": "Int32",
    },
    "looks": {
        **{"track_id": "int32", "source_id": "str", "name": "str"},
        **{"numbers": "object", "appearance": "object", "views": "float32", "portraits": "object"},
    },
}
# Those of an empty or null column cannot be inferred.
_ARRAYS = {
    "homography": pa.list_(pa.float64()),
    **dict.fromkeys(["keypoints", "numbers", "appearance"], pa.list_(pa.float32())),
    "portraits": pa.binary(),
}


def conformed(table: pd.DataFrame | None, name: str) -> pd.DataFrame:
    """Return the table with its schema's columns and types. A column that it lacks is null."""
    table = pd.DataFrame() if table is None else table
    table = table.reindex(columns=list(SCHEMAS[name])).astype(SCHEMAS[name]).reset_index(drop=True)
    return table.assign(**{key: table[key].where(table[key].notna(), None) for key in _ARRAYS if key in table})


def arrow_schema(table: pd.DataFrame) -> pa.Schema:
    schema = pa.Schema.from_pandas(table.head(0), preserve_index=False)
    return pa.schema([field.with_type(_ARRAYS.get(field.name, field.type)) for field in schema], schema.metadata)
