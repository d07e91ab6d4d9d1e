"""The pitch from above, with a dot for everyone who is tracked."""

from collections.abc import Sequence

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.camera import Size
from cvkit.pitch import Pitch
from cvkit.render.style import INK, SUBPIXEL_BITS, Badge, Colour, fixed, ink_on, label, rounded_mask

_WIDTH = 0.2  # of the picture's
_BORDER_M = 4


class Radar:
    def __init__(self, pitch: Pitch, size: Size, legend: Sequence[tuple[str, Colour]]) -> None:
        self._reach = pitch.corner + _BORDER_M
        self._px_per_m = _WIDTH * min(size[0], size[1] * 16 / 9) / (2 * self._reach[0])
        width, height = np.round(2 * self._reach * self._px_per_m).astype(int).tolist()
        margin = size[1] // 30
        self._corner = np.array([(size[0] - width) // 2, size[1] - height - margin])
        panel = np.full((3 * height, 3 * width, 3), (34, 42, 20), np.uint8)
        lines = [fixed(3 * self._local(line)) for line in pitch.markings]
        cv2.polylines(panel, lines, False, (205, 215, 200), max(2, width // 90), cv2.LINE_AA, SUBPIXEL_BITS)
        panel = cv2.resize(panel, (width, height), interpolation=cv2.INTER_AREA)
        self._panel = Badge(panel, 0.72 * rounded_mask(width, height, width / 32))
        self._text_px = max(12, size[1] // 34)
        self._legend = [label(name[:24], colour, self._text_px) for name, colour in legend]

    def _local(self, metres: Array) -> Array:
        return (metres.clip(-self._reach, self._reach) * (1, -1) + self._reach) * self._px_per_m

    def draw(self, image: Array, metres: Array, colours: Sequence[Colour], is_ball: Array, is_imputed: Array) -> None:
        """Those who are imputed are drawn hollow."""
        left, top = self._corner.tolist()
        self._panel.stamp(image, left, top)
        for line, badge in enumerate(self._legend[::-1], 1):
            gap = badge.height // 4
            badge.stamp(
                image, left + self._panel.width + gap, top + self._panel.height - line * (badge.height + gap) + gap
            )
        centres, radius = fixed(self._local(metres) + self._corner).tolist(), 1.7 * self._px_per_m * 2**SUBPIXEL_BITS
        for index in np.argsort(is_ball.astype(int) - is_imputed, kind="stable"):
            size, colour = radius * (0.62 if is_ball[index] else 1), colours[index]
            if is_imputed[index]:
                cv2.circle(image, centres[index], round(0.8 * size), colour, 1, cv2.LINE_AA, SUBPIXEL_BITS)
                continue
            for share, paint in ((size + 0.16 * radius, ink_on(colour)), (size - 0.1 * radius, colour)):
                cv2.circle(image, centres[index], round(share), paint, -1, cv2.LINE_AA, SUBPIXEL_BITS)

    def caption(self, image: Array, text: str) -> None:
        """Write at the radar's lower left."""
        badge, (left, top) = label(text, INK, self._text_px), self._corner.tolist()
        badge.stamp(image, left - badge.width - badge.height // 4, top + self._panel.height - badge.height)
