"""Draw runs' markings and boxes on some of their frames, to see that they lie on the paint and the people."""

from pathlib import Path

import cv2
import numpy as np
import typer

import cvkit
from cvkit.arrays import Array, spread
from cvkit.match import Match
from cvkit.schemas import BOX
from cvkit.video.footage import Footage
from cvkit.video.source import Converter

_BY_TEAM = {0: (255, 120, 0), 1: (0, 140, 255)}


def checked(match: Match, frame: int, image: Array) -> Array:
    scale = image.shape[1] / match.info["source"]["width"]
    row = match.frames.set_index("frame").loc[frame]
    if np.ndim(row.homography):
        points = (
            np.c_[match.pitch.paint[0][::2], np.ones(len(match.pitch.paint[0][::2]))] @ row.homography.reshape(3, 3).T
        )
        for x, y, depth in points[points[:, 2] > 0.05]:
            cv2.circle(
                image,
                (round(16 * x / depth * scale), round(16 * y / depth * scale)),
                14,
                (255, 0, 255),
                -1,
                cv2.LINE_AA,
                4,
            )
    for _, thing in match.tracking[match.tracking.frame == frame].dropna(subset="x1").iterrows():
        x1, y1, x2, y2 = (thing[BOX].to_numpy(float) * scale + (-1, -1, 1, 1)).round().astype(int).tolist()
        colour = _BY_TEAM.get(thing.team, (0, 0, 255) if thing.role == "ball" else (0, 255, 255))
        cv2.rectangle(image, (x1, y1), (x2, y2), colour)
        cv2.putText(
            image, str(thing.track_id) if thing.role == "player" else thing.role[0], (x1, y1 - 2), 0, 0.35, colour
        )
    return cv2.putText(image, f"{match.folder.name} {frame} {row['view']}", (4, 14), 0, 0.5, (0, 255, 255))


def main(picture: Path, runs: list[Path], columns: int = 3, rows: int = 1, width: int = 640) -> None:
    """Write PICTURE, with ROWS of frames for each run."""
    lines = []
    for match in map(cvkit.load, runs):
        footage = Footage([Path(file["path"]) for file in match.info["source"]["files"]])
        convert = Converter((width, round(width * footage.size[1] / footage.size[0])), "AREA")
        wanted = set(match.frames.frame.iloc[spread(len(match.frames), columns * rows)])
        tiles = [checked(match, frame.index, convert(frame)) for frame in footage.frames() if frame.index in wanted]
        tiles += [0 * tiles[0]] * (-len(tiles) % columns)
        lines += [np.hstack(tiles[first : first + columns]) for first in range(0, len(tiles), columns)]
    cv2.imwrite(str(picture), np.vstack(lines))


if __name__ == "__main__":
    typer.run(main)
