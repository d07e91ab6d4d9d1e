"""Render labelled stills of invented matches, for `cvkit train`."""

import json
from pathlib import Path

import cv2
import numpy as np
import typer
from rich.progress import track

from cvkit.arrays import Array
from cvkit.camera import ROLL, aimed
from cvkit.train.augment import log_uniform
from tools.studio.play import at
from tools.studio.scene import Scene

FIRST_SEED = 10_000  # footage for measuring uses lower seeds, and so other stadiums
STILLS_PER_MATCH = 8
SECONDS = 16


def any_camera(scene: Scene, time_s: float) -> Array:
    """Mostly the main camera; sometimes one level with the box, or high behind the goal."""
    rng = scene.rng
    target = at(scene.play.focus, time_s) * (1.1, 0.8) + rng.normal(0, (9, 6))
    if (draw := rng.random()) < 0.12:
        position, target = rng.uniform((-125, -6, 18), (-66, 6, 46)), rng.uniform((-38, -10), (5, 10))
        camera = aimed(position, target, rng.uniform(50, 95))
    else:
        position = rng.uniform((-3, -85, 8), (3, -45, 34))
        view_m = log_uniform(rng, 22, 75)
        if draw < 0.3:
            target[0] = np.sign(target[0]) * rng.uniform(20, 45)
            position[0], position[2] = np.sign(target[0]) * rng.uniform(18, 42), rng.uniform(12, 46)
            view_m *= 1.2
        camera = aimed(position, target.clip((-48, -27), (48, 29)), view_m)
    camera[ROLL] = rng.normal(0, 0.01)
    return camera


def main(folder: Path, matches: int = 150, weight: float = 0.06) -> None:
    """Write the stills and labels.json. WEIGHT scales how often training draws them."""
    folder.mkdir(parents=True)
    labels = []
    for seed in track(range(FIRST_SEED, FIRST_SEED + matches), "Rendering"):
        scene = Scene(seed, SECONDS)
        for number, time_s in enumerate(np.linspace(1, SECONDS - 1, STILLS_PER_MATCH)):
            camera, name = any_camera(scene, time_s), f"{seed}-{number}.jpg"
            image, rows = scene.draw(time_s, camera, (1280, 720))
            cv2.imwrite(str(folder / name), image)
            objects = [{"role": row["role"], "box": [row[key] for key in ("x1", "y1", "x2", "y2")]} for row in rows]
            label = {"image": name, "match": f"rendered-{seed}", "weight": weight, "exact": True}
            labels.append(label | {"camera": camera.tolist(), "objects": objects})
    (folder / "labels.json").write_text(json.dumps(labels))


if __name__ == "__main__":
    typer.run(main)
