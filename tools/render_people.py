"""Render people one by one, with their joints and numbers, for `cvkit train pose` and `cvkit train numbers`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import typer

from cvkit.arrays import Array
from cvkit.schemas import BOX
from tools.label_people import cut_out, write
from tools.render_stills import FIRST_SEED, SECONDS
from tools.studio.play import TEAMS
from tools.studio.scene import Scene

PICTURES_PER_MATCH = 6


def people(matches: int, weight: float) -> Iterator[tuple[Array, dict[str, Any]]]:
    for seed in range(FIRST_SEED, FIRST_SEED + matches):
        scene = Scene(seed, SECONDS)
        for time_s in np.linspace(1, SECONDS - 1, PICTURES_PER_MATCH):
            scene.renumber(100)
            scene.play.fallen[:] = (scene.rng.random(len(TEAMS)) < 0.05) * scene.rng.uniform(0.6, 1)
            image, rows = scene.draw(time_s, scene.wide_camera(time_s), (1600, 900))
            for row in rows:
                if row["role"] != "ball":
                    picture, label = cut_out(image, np.array([row[side] for side in BOX]), row["keypoints"])
                    number = row["number"] if row["shows_number"] else None
                    yield picture, label | {"match": f"rendered-{seed}", "weight": weight, "number": number}


def main(folder: Path, matches: int = 100, weight: float = 0.03) -> None:
    """Write the pictures and labels.json. WEIGHT scales how often training draws them."""
    write(folder, people(matches, weight))


if __name__ == "__main__":
    typer.run(main)
