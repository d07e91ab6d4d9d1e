"""Examples and loss for the width of OBSO's transition."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from cvkit.arrays import Array
from cvkit.errors import CvkitError
from cvkit.train.tactics.labels import landings
from cvkit.train.tactics.sources import Source, with_scenes

_BATCH, _MOST = 256, 6000


class Landings:
    def __init__(self, sources: Sequence[Source]) -> None:
        actions, situations = with_scenes(sources)
        passes, *self.columns = landings(actions, situations.scenes, _MOST)
        if passes.empty:
            raise CvkitError("The data has no completed pass whose end is seen.")
        self.batches = len(self.columns[0]) / _BATCH

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = rng.integers(len(self.columns[0]), size=_BATCH)
        return np.ones((_BATCH, 1), np.float32), *(column[rows] for column in self.columns)


def loss(width_m: Tensor, control: Tensor, squares: Tensor, cell: Tensor) -> dict[str, Tensor]:
    """The likelihood of where real passes landed."""
    return {"landing": cross_entropy((control + 1e-6).log() - squares / (2 * width_m**2), cell)}
