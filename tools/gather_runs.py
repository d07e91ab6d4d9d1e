"""Write the run folders that the shipped path model learns from."""

from pathlib import Path

import numpy as np
import typer

import cvkit
from tools.gather_tracking import SKILLCORNER
from tools.render_stills import FIRST_SEED
from tools.studio.game import simulate


def main(folder: Path, matches: int = 8, seconds: float = 240) -> None:
    for seed in range(FIRST_SEED, FIRST_SEED + matches):
        table = simulate(seconds, np.random.default_rng(seed)).tracking()
        table["team"] = table.team.map({0: "simulated A", 1: "simulated B"})
        cvkit.analyse(table, folder / f"simulated-{seed}")
    cvkit.analyse(SKILLCORNER, folder / "skillcorner-2417", provider="skillcorner")


if __name__ == "__main__":
    typer.run(main)
