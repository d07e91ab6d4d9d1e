"""An ensemble that calibrates itself, and the perceptron that is its simplest member."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

Losses = Callable[..., dict[str, Tensor]]  # of one member's logits (n, k) and the targets: each loss by row (n,)


def perceptron(*widths: int, dropout: float = 0.0) -> nn.Sequential:
    layers = [(nn.Linear(before, after), nn.SiLU(), nn.Dropout(dropout)) for before, after in pairwise(widths)]
    return nn.Sequential(*[layer for three in layers for layer in three][:-2])


class Calibrated(nn.Module):
    """Each member learns from all but one fold of the matches, and on that fold fits a scale and a shift of its logits.

    `groups` numbers the logits: those with one number share a scale. The output is the mean calibrated logit.
    """

    free_axes = (0,)
    ports = ("features", "logits")
    groups: Tensor

    def __init__(self, member: Callable[[], nn.Module], count: int, groups: Sequence[int]) -> None:
        super().__init__()
        self.members = nn.ModuleList(member() for _ in range(count))
        self.register_buffer("groups", torch.tensor(groups), persistent=False)
        self.log_scale, self.shift = (nn.Parameter(torch.zeros(max(groups) + 1)) for _ in range(2))

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        logits = torch.stack([member(features) for member in self.members])
        calibrated = logits.detach() * self.log_scale.exp()[self.groups] + self.shift[self.groups]
        return (logits, calibrated) if self.training else (calibrated.mean(0),)


def cross_fitted(losses: Losses) -> Callable[..., dict[str, Tensor]]:
    """Return the ensemble's loss, whose first target is each row's fold."""

    def loss(logits: Tensor, calibrated: Tensor, fold: Tensor, *targets: Tensor) -> dict[str, Tensor]:
        is_held = fold % len(logits) == torch.arange(len(logits), device=fold.device)[:, None]
        by_member = [losses(each, *targets) for each in torch.where(is_held[..., None], calibrated, logits)]
        return {name: torch.stack([each[name] for each in by_member]).mean() for name in by_member[0]}

    return loss
