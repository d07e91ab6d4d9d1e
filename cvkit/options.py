"""Read the values that users type."""

import math
import re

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
