"""The first defender's options: three ways to move, which the network weighs with everything else as it was."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from cvkit.arrays import Array, norms
from cvkit.insight.models import InsightModels
from cvkit.insight.options import Situations
from cvkit.insight.verdicts import Options, record_shifts

DEFENCE_OPTIONS = np.array(["press", "drop", "hold"])
_SPEED = 3.0  # m/s, toward the ball or his own goal
_BEATEN_M = 10.0  # what the attack gains if it gets past him


def defence_options(
    variants: Sequence[Situations], slot: Array, holds_up: Array, models: InsightModels
) -> list[Options]:
    """Return them for each version of the situations. He took the one that is nearest his real velocity."""
    place, scenes, index, count = variants[0].place, variants[0].scenes, np.arange(len(slot)), len(DEFENCE_OPTIONS)
    goal, his = scenes.corner * (1, 0), scenes.xy[index, slot]
    headings = np.stack([place, goal, his], 1) - his[:, None]
    moves = _SPEED * headings / np.maximum(norms(headings), 1e-3)[..., None]
    took = norms(moves - scenes.velocity[index, slot, None]).argmin(1)[:, None] == np.arange(count)

    def chances(variant: Situations) -> Array:
        each = variant[index.repeat(count)]
        each.scenes.velocity[np.arange(len(each)), slot.repeat(count)] = moves.reshape(-1, 2)
        return models.decisions(each).holds_up.reshape(took.shape)

    found, every = [chances(variant) for variant in variants], np.ones_like(took)
    shifts = record_shifts(scenes.id[index, slot], found[0][took], holds_up)[:, None]
    past = place + (goal - place) * np.minimum(_BEATEN_M / np.maximum(norms(goal - place), 1), 0.5)[:, None]
    held, beaten = (models.threat(each, goal[:, 0])[:, None] for each in (place, past))
    beaten = np.maximum(beaten, held + 1e-4)
    adjusted = [expit(logit(chance) + shifts) for chance in found]
    return [Options(chance, -chance * held - (1 - chance) * beaten, chance, every, every, took) for chance in adjusted]
