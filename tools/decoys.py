"""Plant decoy runs in simulated attacks, and see whether C-OBSO finds them."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import typer
from scipy.ndimage import gaussian_filter1d

import cvkit
from cvkit.arrays import Array, norms
from cvkit.insight.models import InsightModels
from cvkit.insight.moments import Moments
from cvkit.insight.offball import created_space, find_chances
from cvkit.insight.paths import Windows, windows_before
from cvkit.insight.scenes import ATTACK, DEFENCE, SLOTS, Scenes
from cvkit.nets.path_layout import HZ, PREDICTED, STEPS, WATCHED
from cvkit.pitch import A_SIDE
from tools.studio.game import simulate

RUN_M, NOISE_M = (10, 16), 0.3


def planted(window: Array, target: int, decoy: int, marker: int, rng: np.random.Generator) -> Array:
    """Have the decoy and his marker drift with their teams toward the target's last place, and then sprint aside."""
    window, angle = window.copy(), rng.uniform(0, 2 * np.pi)
    beside = window[STEPS, target] + rng.uniform(2, 5) * np.array([np.cos(angle), np.sin(angle)])
    away = np.array([rng.uniform(-0.4, 0.4), np.sign(np.sin(angle) if abs(beside[1]) < 16 else -beside[1])])
    done = ((np.arange(len(window)) - WATCHED) / PREDICTED).clip(0)[:, None] ** 1.5
    drift = np.nanmean(window[:, :SLOTS] - window[STEPS, :SLOTS], 1)
    window[:, decoy] = beside + drift + done * rng.uniform(*RUN_M) * away / norms(away)
    window[:, marker] = window[:, decoy] + (1.5, 0)
    return window


def rated(models: InsightModels, scene: Scenes, window: Windows, target: int, attackers: Array) -> Array:
    """Return the C-OBSO of these attackers in one window, whose last step takes the place of the scene's players."""
    same, scene = np.zeros(len(attackers), int), scene[np.zeros(1, int)]
    scene.xy[0], scene.velocity[0] = (
        window.xy[0, STEPS, :SLOTS],
        (window.xy[0, STEPS + 1] - window.xy[0, STEPS - 1])[:SLOTS] * HZ / 2,
    )
    trios = window.trios(same, attackers)
    return created_space(
        models.obso, scene[same], same + target, trios, window.paths(same, trios), models.paths(window, same, trios)
    )


def noise_alone(
    models: InsightModels, scene: Scenes, window: Windows, target: int, attacker: int, rng: np.random.Generator
) -> float:
    """Put a trio exactly on its predicted paths, where C-OBSO is 0, and then add tracking's wander to everyone."""
    first, xy = np.zeros(1, int), window.xy.copy()
    trio = window.trios(first, np.array([attacker]))
    path = models.paths(window, first, trio)[0]
    xy[0][WATCHED : STEPS + 1, trio[0]], xy[0][STEPS + 1, trio[0]] = path, 2 * path[-1] - path[-2]
    wander = gaussian_filter1d(rng.normal(size=xy.shape), HZ / 2, 1)
    return rated(
        models, scene, Windows(xy + wander * NOISE_M / wander.std(), window.is_keeper), target, np.array([attacker])
    )[0]


def trials(match: cvkit.Match, models: InsightModels, rng: np.random.Generator) -> pd.DataFrame:
    """Return a row for each chance. The decoy and his marker are those nearest the target; a bystander is any other."""
    moments = Moments(match, models)
    chances = find_chances(moments.actions)
    chances = chances[~moments.board.is_interrupted(moments.board.at(chances.time_s.to_numpy()), STEPS / HZ)]
    at, team, rows = moments.board.at(chances.time_s.to_numpy()), chances.team.to_numpy(), []
    scenes = moments.board.scenes(at, team)
    windows = windows_before(moments.board, at, team, scenes)
    targets, passers = (scenes.slot_of(chances[who].to_numpy()) for who in ("target_id", "track_id"))
    for index in np.flatnonzero(~np.isnan(windows.xy).any((1, 2, 3))):
        scene, window, target = scenes[index : index + 1], windows[index : index + 1], targets[index]
        apart_m = np.where(scene.is_keeper[0], np.inf, norms(scene.xy[0] - scene.xy[0, target]))
        apart_m[[target, passers[index]]] = np.inf
        free = np.argsort(apart_m[ATTACK])[: np.isfinite(apart_m[ATTACK]).sum()]
        xy = planted(window.xy[0], target, free[0], A_SIDE + int(apart_m[DEFENCE].argmin()), rng)
        decoy, *others = rated(models, scene, Windows(xy[None], window.is_keeper), target, free)
        rows.append((decoy, rng.choice(others), max(others), noise_alone(models, scene, window, target, free[0], rng)))
    return pd.DataFrame(rows, columns=["decoy", "bystander", "best bystander", "noise alone"])


def main(first_seed: int = 500, matches: int = 6, seconds: float = 600, weights: Path | None = None) -> None:
    models, parts = InsightModels(weights), []
    for seed in range(first_seed, first_seed + matches):
        with TemporaryDirectory() as folder:
            rng = np.random.default_rng(seed)
            parts.append(trials(cvkit.analyse(simulate(seconds, rng).tracking(), folder), models, rng))
    table = pd.concat(parts)
    print(table.describe([0.5, 0.95]).to_string(float_format="{:.5f}".format))
    for rival in ("bystander", "best bystander"):
        print(f"The decoy outranks the {rival} in {(table.decoy > table[rival]).mean():.1%}.")


if __name__ == "__main__":
    typer.run(main)
