"""What run.json says of a run's results."""

from typing import Any

import numpy as np
import pandas as pd

from cvkit.arrays import Array
from cvkit.pitch import Pitch
from cvkit.reconstruct.names import describe


def team_record(team: int, name: str | None, kit: Array) -> dict[str, Any]:
    shirt, shorts, socks = [None] * 3 if np.isnan(kit).any() else map(describe, kit)
    return {"team": team, "name": name, "shirt": shirt, "shorts": shorts, "socks": socks}


def pitch_notes(frames: pd.DataFrame, pitch: Pitch) -> list[str]:
    """Only a shot that sees both the middle and an end can measure the length; the rest report about 0."""
    offsets = frames.groupby("shot_id").end_offset_m.median().dropna()
    measured = offsets[offsets.abs() > 0.1]
    if measured.empty or abs(measured.median()) < 1:
        return []
    size = f"{pitch.length_m + 2 * measured.median():.0f}x{pitch.width_m:g}"
    return [f"The pitch looks like {size} m, so positions are stretched. For true metres, use --pitch {size}."]


def coverage(frames: pd.DataFrame, tracking: pd.DataFrame, known: Array) -> dict[str, float]:
    """Return shares of the frames, and the share of the players' rows whose ids are `known`."""
    players = tracking.track_id[tracking.role.isin(["player", "goalkeeper"])]
    counts = {
        **{view: (frames["view"] == view).sum() for view in ("wide", "closeup", "replay", "other")},
        "calibrated": frames.homography.notna().sum(),
        "tracked": tracking.frame[tracking.x.notna() & (tracking.role != "ball")].nunique(),
        "ball": (tracking.role == "ball").sum(),
    }
    shares = {name: int(count) / len(frames) for name, count in counts.items()}
    shares["identified"] = int(players.isin(known).sum()) / max(len(players), 1)
    return {name: round(share, 4) for name, share in shares.items()}
