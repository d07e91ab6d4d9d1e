"""The policy's network."""

import torch
from torch import Tensor, nn

from cvkit.nets.calibrated import perceptron

_UNIT = 0.1  # rewards and goals are about this large


class PolicyNet(nn.Module):
    """Features (n, k) -> for each choice: the logits of the players' policy and of ours, then two critics' values."""

    free_axes = (0,)
    ports = ("features", "outputs")

    def __init__(self, features: int, choices: int) -> None:
        super().__init__()
        self.habit, self.change = perceptron(features, 64, 64, choices), perceptron(features, 32, choices)
        self.critics = nn.ModuleList(perceptron(features, 32, choices, dropout=0.1) for _ in range(2))

    def forward(self, features: Tensor) -> tuple[Tensor]:
        habit = self.habit(features)
        values = [_UNIT * critic(features) for critic in self.critics]
        return (torch.cat([habit, habit.detach() + self.change(features), *values], 1),)
