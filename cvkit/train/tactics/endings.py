"""Examples and loss for the network over a possession's endings."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from cvkit.arrays import Array
from cvkit.errors import CvkitError
from cvkit.insight.endings import AT_LAST, COUNTS, DISTANCES, FEATURE_SETS, NOW, RAW
from cvkit.insight.features import ACTION_FEATURES, CLOCK
from cvkit.nets.calibrated import Calibrated
from cvkit.nets.endings import EndingNet
from cvkit.train.tactics.broadcast import as_broadcast
from cvkit.train.tactics.labels import histories_of
from cvkit.train.tactics.sources import Source, folds

_BATCH, _WITH_SCENES = 512, 32  # at least this many of a batch have a scene, if any has
_UNKNOWN = -100  # as torch marks a missing class


def ending_net(attention: bool = False) -> Calibrated:
    sets = [slice(0), RAW, COUNTS, slice(COUNTS.start, DISTANCES.stop)]
    groups = [2 * head + (logit >= NOW.stop) for head in range(len(FEATURE_SETS)) for logit in range(AT_LAST.stop)]
    return Calibrated(lambda: EndingNet(ACTION_FEATURES, AT_LAST.stop, sets, attention), 3, groups)


class Possessions:
    """Draws histories, and then: the fold, how the action ended, how its possession did, and whether it has a scene."""

    def __init__(self, sources: Sequence[Source]) -> None:
        actions, self.histories = histories_of(sources, lambda scenes: as_broadcast(scenes, np.random.default_rng(0)))
        has_scene, self.known = self.histories.scene_rows[:, 0] > 0, np.flatnonzero(actions.ends.notna())
        if not len(self.known):
            raise CvkitError("The data has no action whose sequel is known.")
        labels = (each.fillna(_UNKNOWN).to_numpy(np.int64) for each in (actions.ends + 1, actions.ending))
        self.targets = folds(actions), *labels, has_scene
        self.shown, self.batches = self.known[has_scene[self.known]], len(self.known) / _BATCH

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = rng.choice(self.known, _BATCH)
        rows[:_WITH_SCENES] = rng.choice(self.shown if len(self.shown) else self.known, _WITH_SCENES)
        histories = self.histories[rows]
        histories[rng.random(_BATCH) < 0.2, :-1, CLOCK] = 0
        # Scenes that are drawn more than their due teach only the corrections.
        teaches_events = np.arange(_BATCH) >= _WITH_SCENES
        return histories, *(column[rows] for column in self.targets), teaches_events


def losses(
    logits: Tensor, now: Tensor, at_last: Tensor, has_scene: Tensor, teaches_events: Tensor
) -> dict[str, Tensor]:
    heads = logits.reshape(len(logits), len(FEATURE_SETS), -1).transpose(1, 2)
    counts = torch.stack([teaches_events, *[has_scene] * (len(FEATURE_SETS) - 1)], 1)
    return {
        name: (cross_entropy(heads[:, part], label[:, None].expand_as(counts), reduction="none") * counts).sum(1)
        for name, part, label in (("now", NOW, now), ("at last", AT_LAST, at_last))
    }
