"""The CNN-LSTM over a possession's actions."""

import torch
from torch import Tensor, nn

from cvkit.nets.calibrated import perceptron

_WIDTH = 48


class EndingNet(nn.Module):
    """Actions and then a scene's row (n, 11, k) -> the logits of each feature set, one set after another.

    A set is a slice of the scene's row. Tracking is scarce, so each only adds a small correction to what the
    events say. With `attention`, every action is weighed by its likeness to the last, in place of the LSTM.
    """

    def __init__(self, features: int, logits: int, sets: list[slice], attention: bool = False) -> None:
        super().__init__()
        self.sets, self.attention = sets, attention
        self.convolution = nn.Conv1d(features, _WIDTH, 2)
        self.sequence = (
            nn.MultiheadAttention(_WIDTH, 4, batch_first=True)
            if attention
            else nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        )
        self.events = perceptron(_WIDTH + features, 96, 64, logits)
        self.corrections = nn.ModuleList(nn.Linear(logits + len(range(features)[each]), logits) for each in sets)
        for parameter in self.corrections.parameters():
            nn.init.zeros_(parameter)

    def forward(self, history: Tensor) -> Tensor:
        actions, scene = history[:, :-1], history[:, -1]
        steps = self.convolution(nn.functional.pad(actions.transpose(1, 2), (1, 0))).relu().transpose(1, 2)
        summary = self.sequence(steps[:, -1:], steps, steps)[0] if self.attention else self.sequence(steps)[0]
        logits = self.events(torch.cat([summary[:, -1], actions[:, -1]], 1))
        given = logits.detach()
        corrected = [
            given + layer(torch.cat([given / 10, scene[:, each]], 1))
            for layer, each in zip(self.corrections, self.sets, strict=True)
        ]
        return torch.cat([logits, *corrected], 1)
