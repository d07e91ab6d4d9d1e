"""Model-label people's joints with BlazePose, for `cvkit train pose` and `cvkit train numbers`."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import typer
from rich.progress import track

import cvkit
from cvkit.arrays import Array, spread
from cvkit.body import FACE, HIPS, KEYPOINTS, LIMBS, MIRRORED, SHOULDERS
from cvkit.nets.runtime import Model
from cvkit.schemas import BOX
from cvkit.train.people import Person
from cvkit.train.stills import TEST_MATCHES, read_stills
from cvkit.video.footage import Footage
from cvkit.video.source import Converter

COCO_IN_BLAZEPOSE = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
SIDE_PX = 256
SHORTEST_PX = 52
PEOPLE_PER_CLIP = 450
AGREED = 0.045  # of his height, between the picture's keypoints and its mirror image's


class Teacher:
    def __init__(self, file: Path) -> None:
        self.model = Model("pose", file=file)

    def __call__(self, image: Array, hips: Array, up: Array, reach: float, mirror: bool = False) -> Array:
        """BlazePose wants him upright, with his hips in the middle."""
        x, y = up / np.linalg.norm(up)
        linear = np.array([[-y, x], [-x, -y]]) * SIDE_PX / (2.5 * reach) * [[-1 if mirror else 1], [1]]
        crop = cv2.warpAffine(
            image, np.c_[linear, SIDE_PX / 2 - linear @ hips], (SIDE_PX, SIDE_PX), flags=cv2.INTER_CUBIC
        )
        outputs = self.model(crop[None, ..., ::-1] / np.float32(255))
        points = next(each for each in outputs if each.shape == (1, 195)).reshape(-1, 5)[COCO_IN_BLAZEPOSE, :2]
        points = (points - SIDE_PX / 2) @ np.linalg.inv(linear).T + hips
        return points[MIRRORED] if mirror else points


def cut_out(image: Array, box: Array, joints: Array) -> tuple[Array, dict[str, Any]]:
    """Return a person with some of his surroundings, and his label in that picture."""
    margin = (box[3] - box[1]) * np.array([0.45, 0.25])
    low, high = np.maximum(box[:2] - margin, 0).astype(int), (box[2:] + margin).astype(int)
    return image[low[1] : high[1], low[0] : high[0]], {
        "box": (box - np.tile(low, 2)).round(1).tolist(),
        "joints": _named(joints - low),
    }


def _named(joints: Array) -> dict[str, list[float]]:
    return {
        name: joint.round(1).tolist() for name, joint in zip(KEYPOINTS, joints, strict=True) if joint[0] == joint[0]
    }


def boxes_in(source: Path) -> Iterator[tuple[str, Array, Array]]:
    """Yield the match, the picture and its people's boxes, from a clip or a folder of stills."""
    if source.is_dir():
        for still in read_stills([source], "detector"):
            boxes = [thing["box"] for thing in still.label["objects"] if thing["role"] != "ball"]
            if still.match not in TEST_MATCHES:
                yield still.match, still.image, np.reshape(boxes, (-1, 4))
        return
    with TemporaryDirectory() as scratch:
        rows = cvkit.run(source, scratch, video=False).tracking.query(f"confidence > 0.5 and y2 - y1 > {SHORTEST_PX}")
    rows, footage = rows.iloc[spread(len(rows), PEOPLE_PER_CLIP)], Footage([source])
    convert = Converter(footage.size)
    for frame in footage.frames():
        if len(boxes := rows[rows.frame == frame.index][BOX].to_numpy(float)):
            yield source.stem, convert(frame), boxes


def footballers(source: Path, teacher: Teacher) -> Iterator[tuple[Array, dict[str, Any]]]:
    """Keep the joints that the teacher finds again in the mirror image."""
    for match, image, boxes in boxes_in(source):
        for box in boxes[boxes[:, 3] - boxes[:, 1] > SHORTEST_PX]:
            height, middle = box[3] - box[1], (box[:2] + box[2:]) / 2
            a, b = (teacher(image, middle, np.array([0, -1]), 0.55 * height, mirror) for mirror in (False, True))
            agreed = np.linalg.norm(a - b, axis=1) < AGREED * height
            if agreed[LIMBS].sum() >= 9:
                picture, label = cut_out(image, box, np.where(agreed[:, None], (a + b) / 2, np.nan))
                yield picture, label | {"match": match, "weight": 0.2}


def with_faces(folder: Path, teacher: Teacher) -> Iterator[tuple[Array, dict[str, Any]]]:
    """Add the five points of the face to labels that have only the body."""
    for person in (Person.of(still) for still in read_stills([folder], "pose") if still.match not in TEST_MATCHES):
        still, hips, size = person.still, person.joints[HIPS].mean(0), np.ptp(person.box.reshape(2, 2), axis=0).max()
        found = teacher(still.image, hips, person.joints[SHOULDERS].mean(0) - hips + 1e-3, 0.58 * size)
        agrees = np.linalg.norm(found - person.joints, axis=1)[SHOULDERS].max() < 1.5 * AGREED * size
        person.joints[FACE] = found[FACE] if agrees else np.nan
        yield still.image, {"match": still.match, "box": person.box.tolist(), "joints": _named(person.joints)}


def write(folder: Path, people: Iterator[tuple[Array, dict[str, Any]]]) -> None:
    folder.mkdir(parents=True)
    labels = []
    for number, (picture, label) in enumerate(track(people, "Labelling")):
        cv2.imwrite(str(folder / f"{number}.png"), picture)
        labels.append({"image": f"{number}.png", **label})
    (folder / "labels.json").write_text(json.dumps(labels))


def main(folder: Path, blazepose: Path, sources: list[Path], faces: bool = False) -> None:
    """BLAZEPOSE is pose_landmark_heavy.tflite. SOURCES are clips, and folders of stills with boxes.

    With --faces they are folders of people with joints. Never give it a clip of a match that is used for testing.
    """
    teacher = Teacher(blazepose)
    write(folder, (person for source in sources for person in (with_faces if faces else footballers)(source, teacher)))


if __name__ == "__main__":
    typer.run(main)
