"""Read the values that users type."""

import math
import re
from typing import NamedTuple

from cvkit.errors import CvkitError
from cvkit.pitch import Pitch

_NUMBER = r"\d+(?:\.\d+)?"
_LENGTHS_M, _WIDTHS_M = (90, 120), (45, 90)  # the Laws of the Game


def parse_time(time: float | str, option: str) -> float:
    """Return the seconds in `90`, `1:30` or `0:01:30`."""
    if not isinstance(time, str) and time >= 0:
        return float(time)
    if not re.fullmatch(rf"(\d+:){{0,2}}{_NUMBER}", text := str(time).strip()):
        raise CvkitError(f"{option} needs a time such as 90, 1:30 or 1:02:30, not {text!r}.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def parse_span(start: float | str | None, end: float | str | None) -> tuple[float, float]:
    start_s = 0.0 if start is None else parse_time(start, "--start")
    end_s = math.inf if end is None else parse_time(end, "--end")
    if end_s <= start_s:
        raise CvkitError(f"--end ({end_s:g} s) must come after --start ({start_s:g} s).")
    return start_s, end_s


def parse_pitch(text: str) -> Pitch:
    if sides := re.fullmatch(rf"\s*({_NUMBER})\s*[xX\u00d7]\s*({_NUMBER})\s*", text):
        length, width = map(float, sides.groups())
        if _LENGTHS_M[0] <= length <= _LENGTHS_M[1] and _WIDTHS_M[0] <= width <= _WIDTHS_M[1]:
            return Pitch(length, width)
    raise CvkitError(f"--pitch needs LENGTHxWIDTH in metres, from 90x45 to 120x90, not {text!r}.")


class GivenPeriod(NamedTuple):
    number: int | None
    start_s: float | None  # None if its kick-off is not in the footage
    end_s: float


def parse_periods(text: str) -> list[GivenPeriod]:
    """Read `0:45-47:10,62:00-110:30`. `2=` before one gives its number, and a time may be left out."""
    if text.strip() == "none":
        return [GivenPeriod(None, None, math.inf)]
    periods: list[GivenPeriod] = []
    for part in text.split(","):
        if not (pieces := re.fullmatch(r"\s*(?:([1-4])\s*=)?([^-=]*)-([^-=]*)", part)):
            raise CvkitError(
                f"--periods needs KICKOFF-WHISTLE for each, as in '0:45-47:10,62:00-110:30', not {part!r}."
            )
        start_s, end_s = (parse_time(time, "--periods") if time.strip() else None for time in pieces.group(2, 3))
        before = periods[-1] if periods else GivenPeriod(0, None, 0.0)
        period = GivenPeriod(int(pieces[1] or (before.number or 0) + 1), start_s, math.inf if end_s is None else end_s)
        if not (
            before.end_s <= (before.end_s if start_s is None else start_s) < period.end_s
            and (before.number or 0) < (period.number or 0) <= 4
        ):
            raise CvkitError(f"--periods needs up to four periods, in order and apart, and {part.strip()!r} is not.")
        periods.append(period)
    return periods
