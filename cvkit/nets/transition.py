"""The one number that OBSO learns: how far the ball travels."""

import torch
from torch import Tensor, nn


class TransitionNet(nn.Module):
    """Ones (n, 1) -> the width of the Gaussian around the ball, in metres."""

    free_axes = (0,)
    ports = ("one", "width_m")

    def __init__(self) -> None:
        super().__init__()
        self.log_ratio = nn.Parameter(torch.zeros(1))

    def forward(self, one: Tensor) -> tuple[Tensor]:
        return (one * 14 * self.log_ratio.exp(),)
