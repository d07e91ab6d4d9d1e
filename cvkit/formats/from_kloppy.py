"""Read a provider's tracking, through kloppy."""

from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from kloppy import hawkeye, metrica, pff, secondspectrum, signality, skillcorner, sportec, statsperform, tracab
from kloppy.domain import Orientation, PositionType, TrackingDataset, VerticalOrientation

from cvkit.errors import CvkitError
from cvkit.formats.bare import Tracked, frame_table, track_ids, tracking_table, with_keepers
from cvkit.match import Observed
from cvkit.options import GivenPeriod
from cvkit.pitch import Pitch


def _hawkeye(*files: Path, **options: Any) -> TrackingDataset:
    balls, people = (sorted(file for file in files if file.suffix == suffix) for suffix in (".ball", ".centroids"))
    return hawkeye.load(balls, people, next(iter(set(files) - {*balls, *people}), None), **options)


def _signality(meta: Path, venue: Path, *raw: Path, **options: Any) -> TrackingDataset:
    return signality.load(meta, raw, venue, **options)


# Each provider's loader, its files in order, and its own coordinates, which are the quickest to load.
PROVIDERS: dict[str, tuple[Any, str, str]] = {
    "hawkeye": (_hawkeye, "BALL_AND_CENTROIDS... [META]", "hawkeye"),
    "metrica": (metrica.load_tracking_csv, "HOME AWAY", "metrica"),
    "metrica-epts": (metrica.load_tracking_epts, "META RAW", "metrica"),
    "pff": (pff.load_tracking, "META ROSTERS RAW", "pff"),
    "secondspectrum": (secondspectrum.load, "META RAW", "secondspectrum"),
    "signality": (_signality, "META VENUE RAW...", "signality"),
    "skillcorner": (skillcorner.load, "META RAW", "skillcorner"),
    "sportec": (sportec.load_tracking, "META RAW", "sportec"),
    "statsperform": (statsperform.load_tracking, "MA1 MA25", "sportvu"),
    "tracab": (tracab.load, "META RAW", "tracab"),
}
_BREAK_S = 60.0  # put between two periods, whose clocks each start from 0


def load_provider(provider: str, files: Sequence[Path], pitch: Pitch) -> TrackingDataset:
    if provider not in PROVIDERS:
        raise CvkitError(f"--provider must be one of {', '.join(PROVIDERS)}, not {provider!r}.")
    loader, order, coordinates = PROVIDERS[provider]
    if "..." not in order and len(files) != len(order.split()):
        raise CvkitError(f"--provider {provider} takes the files {order}.")
    for file in files:
        if not file.is_file():
            raise CvkitError(f"{file} {'is not a file' if file.exists() else 'does not exist'}.")
    size = {"pitch_length": pitch.length_m, "pitch_width": pitch.width_m} if provider == "statsperform" else {}
    try:
        return loader(*(file.resolve() for file in files), coordinates=coordinates, **size)
    except Exception as error:  # its parsers raise whatever they run into
        reason = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:100]}"
        raise CvkitError(f"kloppy cannot read these as {provider}'s {order}, in that order ({reason}).") from error


def from_kloppy(dataset: TrackingDataset, pitch: Pitch) -> Tracked:
    """`pitch` is used if the provider gives no size."""
    if not isinstance(dataset, TrackingDataset) or not len(dataset):
        raise CvkitError("This kloppy dataset holds no tracking.")
    if dataset.metadata.orientation in (Orientation.BALL_OWNING_TEAM, Orientation.ACTION_EXECUTING_TEAM):
        dataset = dataset.transform(to_orientation=Orientation.HOME_AWAY)
    meta, size = dataset.metadata, dataset.metadata.pitch_dimensions
    pitch = Pitch(float(size.pitch_length or pitch.length_m), float(size.pitch_width or pitch.width_m))
    records = sorted(dataset.records, key=lambda each: (each.period.id, each.timestamp))
    when, periods = _times(records, meta.frame_rate or 25)

    people: dict[Any, int] = {None: 0}  # the ball
    values = array("d")
    for index, record in enumerate(records):
        if ball := record.ball_coordinates:
            values.extend(
                (index, 0, *(np.nan if each is None else each for each in (ball.x, ball.y, getattr(ball, "z", None))))
            )
        for player, data in record.players_data.items():
            if (place := data.coordinates) and place.x is not None and "sigma_m" not in data.other_data:
                values.extend((index, people.setdefault(player, len(people)), place.x, place.y, np.nan))
    at, who, x, y, z = np.frombuffer(values).reshape(-1, 5).T
    cast = pd.DataFrame([_described(player, meta.teams) for player in people])
    cast["track_id"], looks = track_ids(cast.source_id.astype("str"), cast.role == "ball", cast["name"].astype("str"))
    is_down = meta.coordinate_system.vertical_orientation == VerticalOrientation.TOP_TO_BOTTOM
    places = {
        "x": (size.x_dim.to_base(x) - 0.5) * pitch.length_m,
        "y": (size.y_dim.to_base(y) - 0.5) * pitch.width_m * (-1 if is_down else 1),
        "z": z * (0.01 if size.unit.value == "cm" or np.nanmedian(np.r_[z[z > 0], 0]) > 5 else 1),
    }
    rows = (
        cast[["track_id", "role", "team", "number"]]
        .take(who.astype(int))
        .assign(frame=when.frame.to_numpy()[at.astype(int)], time_s=0.0, **places)
    )
    rows = rows[when.is_new.to_numpy()[at.astype(int)]].dropna(subset=["x", "y"])
    frames = frame_table("The provider's tracking", when[when.is_new].set_index("frame").time_s)
    return Tracked(
        frames,
        Observed(with_keepers(tracking_table(rows, frames), pitch), looks=looks),
        pitch,
        [str(team.name) for team in meta.teams],
        periods,
    )


def _times(records: Sequence[Any], rate: float) -> tuple[pd.DataFrame, list[GivenPeriod]]:
    """Run the periods' clocks end to end. The provider's frame numbers are kept, unless they start again."""
    when = pd.DataFrame(
        [(each.frame_id, each.period.id, each.timestamp.total_seconds()) for each in records],
        columns=["frame", "period", "time_s"],
    )
    periods, next_s = [], 0.0
    for number, own in when.groupby("period"):
        kick_off_s = next_s - min(own.time_s.min(), 0)
        when.loc[own.index, "time_s"] += kick_off_s
        next_s = kick_off_s + own.time_s.max() + _BREAK_S
        if 1 <= number <= 4:
            periods.append(GivenPeriod(int(number), float(kick_off_s), float(next_s - _BREAK_S)))
    when["is_new"] = ~when.time_s.duplicated()
    if not (np.diff(when.frame[when.is_new]) > 0).all():
        when["frame"] = np.maximum((when.time_s.diff().fillna(0) * rate).round(), when.is_new).cumsum().astype(int) - 1
    return when, periods


def _described(player: Any, teams: Sequence[Any]) -> dict[str, Any]:
    if player is None:
        return {"source_id": None, "role": "ball"}
    names = [player.name] if player.name else [player.first_name, player.last_name]
    names = [] if "_anon_" in str(player.player_id) else names  # kloppy makes one up for a track of SkillCorner's
    is_keeper = PositionType.Goalkeeper in (player.starting_position, *player.positions.items.values())
    return {
        "source_id": str(player.player_id),
        "role": "goalkeeper" if is_keeper else "player",
        "team": teams.index(player.team) if player.team in teams else None,
        "number": pd.to_numeric(str(player.jersey_no), errors="coerce"),
        "name": " ".join(map(str, filter(None, names))) or None,
    }
