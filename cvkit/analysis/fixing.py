"""Apply the user's fix-ups to the tracks and the events."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cvkit.analysis.events.supplied import SAME_MOMENT_S, with_added
from cvkit.arrays import Array
from cvkit.formats.fixups import FixUps
from cvkit.schemas import CAST, conformed


class Tracks:
    """The ids of a tracking table's rows, as they are being mended.

    A fix-up names a track that was observed, and means whoever that track now belongs to. So it holds
    even if a later analysis joins the tracks differently.
    """

    def __init__(self, tracking: pd.DataFrame, observed_ids: pd.Series, every_id: Array, fixups: FixUps) -> None:
        """`observed_ids` are those of its rows. `every_id` also has the tracks that lie outside the periods."""
        self.tracking, self._observed, self._fixups = tracking, observed_ids, fixups
        self.left_out = set(np.setdiff1d(every_id, observed_ids.unique()).tolist())
        self.names: dict[int, str] = {}
        self._new: dict[int, int] = {}  # a row of each track that a split has made
        if fixups.names_tracks:
            self.tracking = tracking.assign(**{column: tracking[column].copy() for column in ("track_id", *CAST)})
        for count, split in enumerate(fixups.split, 1):
            new = split.new or int(every_id.max(initial=0)) + count
            if split.track in self.left_out:
                self.left_out.add(new)
            else:
                self._split(split.track, split.at, new)
        for merge in fixups.merge:
            if kept := [track for track in merge.tracks if track not in self.left_out]:
                self._merge(kept)
        for rename in (each for each in fixups.rename if each.track not in self.left_out):
            rows = self._rows(rename.track)
            for column, value in rename.model_dump(include=set(CAST), exclude_none=True).items():
                self.tracking.loc[rows, column] = value
            if rename.role == "referee":
                self.tracking.loc[rows, ["team", "number"]] = pd.NA
            if rename.name:
                self.names[self.id_of(rename.track)] = rename.name

    def id_of(self, track: int) -> int:
        ids = self.tracking.track_id[self.tracking.role != "ball"]
        if (ids == track).any():
            return track
        if not len(now := ids.loc[[self._new[track]]] if track in self._new else ids[self._observed == track]):
            raise self._fixups.error(f"there is no track {track}")
        return int(now.iloc[0])

    def _rows(self, track: int) -> pd.Series:
        return self.tracking.track_id == self.id_of(track)

    def _split(self, track: int, at_s: float, new: int) -> None:
        """The part from then on becomes someone else, whose number is not known."""
        whole = self._rows(track)
        later = whole & (self.tracking.time_s >= at_s)
        if not 0 < later.sum() < whole.sum():
            first_s, last_s = self.tracking.time_s[whole].agg(["min", "max"])
            raise self._fixups.error(
                f"track {track} runs from {first_s:.1f} to {last_s:.1f} s, so it cannot be split at {at_s:g}"
            )
        if new in self._new or (self._observed == new).any():
            raise self._fixups.error(f"track {new} exists already, so a split cannot make it")
        self.tracking.loc[whole & ~later, "track_id"] = track
        self.tracking.loc[later, ["track_id", "number"]] = (new, pd.NA)
        self._new[new] = later.idxmax()

    def _merge(self, tracks: Iterable[int]) -> None:
        """They take the id, the team and the role of the first, and the first number that any has."""
        ids = [self.id_of(track) for track in tracks]
        rows = self.tracking[self.tracking.track_id.isin(ids)]
        if len(twice := rows.time_s[rows.frame.duplicated()]):
            raise self._fixups.error(
                f"tracks {list(tracks)} cannot be one person: two are in the picture at {twice.iloc[0]:.1f} s"
            )
        cast = rows.groupby("track_id")[CAST].first().reindex(list(dict.fromkeys(ids))).bfill().iloc[0]
        for column, value in {"track_id": ids[0], **cast}.items():
            self.tracking.loc[rows.index, column] = value


def with_fixed_events(
    events: pd.DataFrame, fixups: FixUps, tracks: Tracks, time_s: pd.Series
) -> tuple[pd.DataFrame, list[str]]:
    """Return the events, and a line for each deletion that found nothing to delete."""
    notes = []
    for each in fixups.delete:
        apart_s = (events.time_s[events.type == each.type] - each.at).abs()
        if apart_s.min() <= 2 * SAME_MOMENT_S:
            events = events.drop(apart_s.idxmin())
        else:
            notes.append(f"{fixups.file}: there is no {each.type} within 2 s of {each.at:g} s to delete.")
    first_s, last_s = time_s.iloc[[0, -1]]
    for each in (each for each in fixups.add if not first_s <= each.at <= last_s + SAME_MOMENT_S):
        raise fixups.error(f"the {each.type} at {each.at:g} s is outside the run, from {first_s:g} to {last_s:g} s")
    added = [
        each.model_dump()
        | {"time_s": each.at, "frame": 0, "confidence": 1, "source": "fixup"}
        | {
            column: None if who is None or who in tracks.left_out else tracks.id_of(who)
            for column, who in (("track_id", each.track), ("receiver_id", each.receiver))
        }
        for each in fixups.add
    ]
    return with_added(events, conformed(pd.DataFrame(added), "events")), notes
