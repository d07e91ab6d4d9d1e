"""When the match is on, and its clock."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cvkit.analysis.kickoffs import KickOff, find_kick_offs
from cvkit.analysis.overview import Overview
from cvkit.analysis.periods import Period, find_periods, given_periods
from cvkit.analysis.repeats import repeated_shots
from cvkit.options import GivenPeriod, parse_periods
from cvkit.pitch import Pitch
from cvkit.schemas import conformed


class Timing:
    """Its `frames` have the periods and the clock. Shots that only repeat earlier play have become replays."""

    def __init__(self, frames: pd.DataFrame, tracking: pd.DataFrame, info: dict[str, Any]) -> None:
        self.pitch = pitch = Pitch(*info["pitch_m"])
        source = info["source"]
        seen = Overview(frames, tracking, pitch)
        self.kick_offs, self.notes = find_kick_offs(seen), list[str]()
        # Clips with no kick-off among them are no broadcast of a match, and are kept as they are.
        is_broadcast = source["kind"] == "footage" and self.kick_offs
        if is_broadcast and (repeated := repeated_shots(seen, frames.shot_id.to_numpy())).any():
            frames = frames.assign(view=frames["view"].mask(repeated, "replay"))
            seen = Overview(frames, tracking[~tracking.frame.isin(frames.frame[repeated])], pitch)
            self.kick_offs = find_kick_offs(seen)
        if text := info["options"].get("periods"):
            self.periods = given_periods(seen, parse_periods(text))
        elif source.get("periods"):
            self.periods = given_periods(seen, [GivenPeriod(*each) for each in source["periods"]])
            for period in (each for each in self.periods if each.kick_off_s is None):
                start = period.first + int(np.argmax(seen.count[period.span] > 0))
                opening = [each.at for each in self.kick_offs if 0 <= seen.time_s[each.at] - seen.time_s[start] < 20]
                period.kick_off_s = float(seen.time_s[opening[0]]) if opening else None
        else:
            firsts = [file["first_frame"] for file in source["files"][1:] if file.get("first_frame")]
            halves = sorted({0, *np.searchsorted(frames.frame, firsts).tolist()})
            self.periods = find_periods(seen, self.kick_offs, halves)
            if len(self.periods) == 1 and (start_s := self.periods[0].kick_off_s) is not None:
                self.notes = [
                    f"The clock takes the kick-off at {start_s:.1f} s for the first. If it is not, use --periods."
                ]
        self.in_match, (number, attack_x, clock_s) = np.zeros(len(frames), bool), np.full((3, len(frames)), np.nan)
        for each in self.periods:
            self.in_match[each.span] = seen.view[each.span] != "replay"
            number[each.span], attack_x[each.span] = each.number, each.attack_x
            clock_s[each.span] = each.clock_s(seen.time_s[each.span])
        self.frames = conformed(frames.assign(period=number, attack_x=attack_x, clock_s=clock_s), "frames")

    def during_match(self, tracking: pd.DataFrame) -> pd.DataFrame:
        is_kept = self.in_match[np.searchsorted(self.frames.frame, tracking.frame)]
        return tracking if is_kept.all() else tracking[is_kept].reset_index(drop=True)

    def each_period(self, tracking: pd.DataFrame) -> Iterator[tuple[Period, pd.DataFrame, Overview]]:
        """Yield each period that shows players over time, with its rows of the table and their overview."""
        for period in self.periods:
            frames = self.frames[period.span]
            rows = tracking[slice(*np.searchsorted(tracking.frame, (frames.frame.iloc[0], frames.frame.iloc[-1] + 1)))]
            if len(frames) > 1 and len((seen := Overview(frames, rows, self.pitch)).players):
                yield period, rows, seen

    def kick_offs_in(self, period: Period) -> list[KickOff]:
        """Their frames count from the period's first. One that is given need not have been found."""
        time_s = self.frames.time_s.to_numpy()
        own = [each for each in self.kick_offs if time_s[period.first] - 5 <= time_s[each.at] <= time_s[period.last]]
        opening = [each for each in own if period.kick_off_s is not None and time_s[each.at] < period.kick_off_s + 20]
        later = [
            replace(each, at=each.at - period.first) for each in own[len(opening) :] if each.attack_x == period.attack_x
        ]
        return [*(replace(each, at=max(0, each.at - period.first), opens_period=True) for each in opening[-1:]), *later]

    def records(self) -> list[dict[str, Any]]:
        """Return what run.json says of each period."""
        time_s = self.frames.time_s.tolist()
        return [
            {
                **{"period": each.number, "start_s": time_s[each.first], "end_s": time_s[each.last]},
                **{"kick_off_s": each.kick_off_s, "whistle_s": time_s[each.last] if each.is_over else None},
                "attack_x": [each.attack_x, each.attack_x and -each.attack_x],
            }
            for each in self.periods
        ]
