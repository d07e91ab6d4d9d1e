"""Draw a match's tracking over its footage."""

from collections.abc import Callable

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.camera import Size, look, rays, to_pixels, to_screen
from cvkit.match import Match, replacing
from cvkit.render.markers import draw_ball, draw_person, draw_skeleton
from cvkit.render.radar import Radar
from cvkit.render.style import BALL, REFEREE, UNKNOWN, team_colours
from cvkit.render.words import match_clock, tags
from cvkit.schemas import BOX
from cvkit.video.encode import VideoWriter
from cvkit.video.footage import Footage
from cvkit.video.source import Converter, Frame

_TRAIL_S = 0.6


class Annotator:
    """Holds the tables as arrays, because pandas is too slow to ask once a frame."""

    def __init__(self, match: Match, size: Size) -> None:
        self._size, rows = size, match.tracking
        self._first, self._cameras = int(match.frames.frame.iloc[0]), match.cameras
        self._frame, self._time_s, self._ids = (rows[name].to_numpy() for name in ("frame", "time_s", "track_id"))
        self._boxes, self._metres = rows[BOX].to_numpy(), rows[["x", "y"]].to_numpy()
        self._is_ball, is_referee = ((rows.role == role).to_numpy() for role in ("ball", "referee"))
        # A box's height jumps with every stride and fall, and a ring should not.
        heights = (rows.y2 - rows.y1).dropna().groupby(rows.track_id).rolling(25, 1, center=True).mean()
        self._statures = heights.droplevel(0).reindex(rows.index).to_numpy(np.float32)
        teams = team_colours(match.info["teams"])
        self._palette = [*teams, UNKNOWN, REFEREE, BALL]
        self._paints = np.select([self._is_ball, is_referee], [4, 3], rows.team.fillna(2).to_numpy(int))
        self._balls = np.flatnonzero(self._is_ball & ~np.isnan(self._boxes[:, 0]))
        named = [
            (team["name"], colour) for team, colour in zip(match.info["teams"], teams, strict=True) if team["name"]
        ]
        self._radar = Radar(match.pitch, size, named)
        self._is_imputed, self._labels = (rows.source == "imputed").to_numpy(), tags(match.players)
        self._posed_frame, self._keypoints = match.poses.frame.to_numpy(), match.poses.keypoints.to_numpy()
        self._clock = match.frames[["period", "clock_s"]].to_numpy(float, na_value=np.nan)

    def draw(self, image: Array, frame: int) -> Array:
        rows = np.arange(*np.searchsorted(self._frame, (frame, frame + 1)))
        shown = rows[~np.isnan(self._boxes[rows, 0])]
        for row in range(*np.searchsorted(self._posed_frame, (frame, frame + 1))):
            draw_skeleton(image, self._keypoints[row].reshape(-1, 3))
        for row in shown[np.argsort(self._boxes[shown, 3])]:
            if self._is_ball[row]:
                draw_ball(image, self._boxes[row], self._trail(row))
            else:
                text = self._labels.get(self._ids[row])
                draw_person(image, self._boxes[row], self._statures[row], self._palette[self._paints[row]], text)
        if len(placed := rows[~np.isnan(self._metres[rows, 0])]):
            colours = [self._palette[paint] for paint in self._paints[placed]]
            self._radar.draw(image, self._metres[placed], colours, self._is_ball[placed], self._is_imputed[placed])
        if not np.isnan(clock := self._clock[frame - self._first]).any():
            self._radar.caption(image, match_clock(*clock))
        return image

    def _trail(self, row: int) -> Array:
        """Return the ball's last unbroken path, moved to where the camera now shows it."""
        last = int(np.searchsorted(self._balls, row))
        rows = self._balls[max(0, last - 60) : last + 1]
        unbroken = self._frame[row] - self._frame[rows] == np.arange(len(rows))[::-1]
        rows = rows[unbroken & (self._time_s[row] - self._time_s[rows] < _TRAIL_S)]
        centres, cameras = self._boxes[rows].reshape(-1, 2, 2).mean(1), self._cameras[self._frame[rows] - self._first]
        moved = to_pixels(look(cameras[-1], rays(cameras, to_screen(centres, self._size)[:, None])[:, 0]), self._size)
        leaps = np.flatnonzero(~(np.hypot(*np.diff(moved, axis=0).T) < 0.04 * self._size[0]))
        return np.r_[moved[leaps[-1] + 1 if len(leaps) else 0 : -1], centres[-1:]]


def write_annotated(match: Match, footage: Footage, report: Callable[[Frame], None]) -> None:
    """Write annotated.mp4, or annotated.png for a single picture."""
    annotator, convert = Annotator(match, footage.size), Converter(footage.size)
    if len(match.frames) == 1:
        frame = next(footage.frames(report))
        with replacing(match.folder / "annotated.png") as partial:
            cv2.imencode(".png", annotator.draw(convert(frame), frame.index))[1].tofile(partial)
        return
    start_s = match.frames.time_s.iloc[0]
    with (
        replacing(match.folder / "annotated.mp4") as partial,
        VideoWriter(partial, footage.size, footage.fps, footage.has_sound) as writer,
    ):
        for frame in footage.frames(report, lambda time_s, sound: writer.hear(time_s - start_s, sound)):
            writer.write(frame.time_s - start_s, annotator.draw(convert(frame), frame.index))
