"""The network that says where a player is while he is not seen."""

import torch
from torch import Tensor, nn

_WIDTH = 160


class ImputerNet(nn.Module):
    """Features (n, k) -> (n, 3): his offset from a straight line, and its likely error.

    `analysis.offscreen.gaps` makes the features, and gives the unit of the outputs.
    """

    free_axes = (0,)
    ports = ("features",)

    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, 3)
        self.layers = nn.Sequential(
            *(nn.Linear(features, _WIDTH), nn.SiLU(), nn.Dropout(0.05)),
            *(nn.Linear(_WIDTH, _WIDTH), nn.SiLU(), nn.Dropout(0.05), nn.Linear(_WIDTH, 3)),
        )

    def forward(self, features: Tensor) -> tuple[Tensor]:
        x = self.linear(features) + self.layers(features)
        return (torch.cat([x[..., :2], nn.functional.softplus(x[..., 2:])], -1),)
