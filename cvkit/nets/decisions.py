"""The network that reviews a decision: a CNN with an Inception block on the top-down state, and each pass's lane."""

import torch
from torch import Tensor, nn

from cvkit.nets.calibrated import Calibrated, perceptron
from cvkit.pitch import A_SIDE, Pitch

_MEMBERS = 8
_COLUMNS, _ROWS, _BLUR_M = 24, 16, 3.0
_MAPS, _LANE, _WIDTH = 8, 24, 64


class Inception(nn.Module):
    def __init__(self, inputs: int, each: int) -> None:
        super().__init__()
        wide = [
            nn.Sequential(nn.Conv2d(inputs, each, 1), nn.ReLU(), nn.Conv2d(each, each, k, padding=k // 2))
            for k in (3, 5)
        ]
        pooled = nn.Sequential(nn.AvgPool2d(3, 1, 1), nn.Conv2d(inputs, each, 1))
        self.branches = nn.ModuleList([nn.Conv2d(inputs, each, 1), *wide, pooled])

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([branch(maps) for branch in self.branches], 1).relu()


def _spots(xy: Tensor) -> Tensor:
    """Return a blurred dot (n, p, cells) at each place (n, p, 2)."""
    x, y = (
        (-((xy[..., axis, None] - torch.linspace(-half, half, count, device=xy.device)) / _BLUR_M).square() / 2)
        .clamp(min=-20)
        .exp()
        for axis, (half, count) in enumerate(zip(Pitch().corner.tolist(), (_COLUMNS, _ROWS), strict=True))
    )
    return (y[..., None] * x[..., None, :]).flatten(2)


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 0.01).sqrt()


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(-1)


class Review(nn.Module):
    """States (n, 23, 8) -> logits (n, 26). `insight.options` lays out both."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(Inception(7, 4), nn.Conv2d(16, _MAPS, 3, padding=1), nn.ReLU())
        self.lane = nn.Sequential(nn.Linear(12, _LANE), nn.ReLU(), nn.Linear(_LANE, _LANE), nn.ReLU())
        self.option = perceptron(3 * _LANE + _MAPS + 25, _WIDTH, _WIDTH, dropout=0.15)
        self.passes = perceptron(3 * _WIDTH, _WIDTH, 2, dropout=0.15)
        self.rest = perceptron(2 * _WIDTH, 32, 4, dropout=0.15)

    def _seen_from_above(self, xy: Tensor, velocity: Tensor, present: Tensor, holder: Tensor) -> Tensor:
        """Draw each team's players and velocities, and the ball. Return the CNN's maps at each attacker."""
        spots, marks = _spots(xy), torch.cat([present[..., None], velocity / 3], -1)
        teams = [marks[:, team].transpose(1, 2) @ spots[:, team] for team in (slice(A_SIDE), slice(A_SIDE, None))]
        raster = torch.cat([*teams, holder[:, None] @ spots], 1).reshape(-1, 7, _ROWS, _COLUMNS)
        return spots[:, :A_SIDE] @ self.convolutions(raster).flatten(2).transpose(1, 2) / 3

    def _lanes(self, xy: Tensor, velocity: Tensor, others: Tensor, ball: Tensor) -> Tensor:
        """Return how everyone else stands to the pass to each attacker, pooled over team-mates and over opponents."""
        reach = (xy[:, :A_SIDE] - ball)[:, :, None]
        length, offset, moving = _length(reach), (xy - ball)[:, None], velocity[:, None]
        heading = reach / length[..., None]
        along = _dot(offset, heading)
        met = torch.minimum(along.relu(), length)
        to_lane, to_him = met[..., None] * heading - offset, reach - offset
        lane_m, him_m, ball_m = _length(to_lane), _length(to_him), _length(offset)
        columns = [
            *(lane_m.log1p() - 2, him_m.log1p() - 2, ball_m.log1p() - 2, along / ball_m, met / length),
            *(to_him[..., 0] / him_m, _dot(to_him, heading) / him_m, length.log1p() - 3),
            *(_dot(moving, to_lane) / lane_m / 3, _dot(moving, to_him) / him_m / 3, -_dot(moving, offset) / ball_m / 3),
            (torch.arange(2 * A_SIDE, device=xy.device) < A_SIDE).to(xy.dtype),
        ]
        is_other = others[:, None] * (1 - torch.eye(A_SIDE, 2 * A_SIDE, device=xy.device))
        pairs = self.lane(torch.stack(torch.broadcast_tensors(*columns), -1)) * is_other[..., None]
        opponents = pairs[:, :, A_SIDE:]
        return torch.cat([pairs[:, :, :A_SIDE].amax(2), opponents.amax(2), opponents.mean(2) * 2], -1)

    def forward(self, state: Tensor) -> Tensor:
        players, context = state[:, :-1], state[:, -1:]
        xy, velocity, present, holder = players[..., :2], players[..., 2:4], players[..., 4], players[..., 5]
        ball, his_velocity, came_from = holder[:, None] @ xy, holder[:, None] @ velocity, context[..., :2]
        own, reach = players[:, :A_SIDE], xy[:, :A_SIDE] - ball
        length = _length(reach)[..., None]
        heading = reach / length
        alignments = [_dot(heading, each)[..., None] for each in (own[..., 2:4] / 3, his_velocity / 3, came_from)]
        shared = torch.cat([ball / 25, his_velocity / 3, context], -1).expand(-1, A_SIDE, -1)
        columns = [own[..., :2] / 25, own[..., 2:4] / 3, own[..., 5:], heading, length.log1p() - 3, *alignments, shared]
        pooled = self._lanes(xy, velocity, present - holder, ball), self._seen_from_above(xy, velocity, present, holder)
        options = self.option(torch.cat([*columns, *pooled], -1))
        is_mate = (present - holder)[:, :A_SIDE, None]
        whole = torch.cat(
            [holder[:, None, :A_SIDE] @ options, (options - 20 * (1 - is_mate)).amax(1, True).clamp(min=-3)], -1
        )
        passes = self.passes(torch.cat([options, whole.expand(-1, A_SIDE, -1)], -1))
        rest = self.rest(whole[:, 0])
        return torch.cat([passes[..., 0], rest[:, :3], passes[..., 1] + 1.5, rest[:, 3:]], 1)


def decision_net() -> Calibrated:
    return Calibrated(Review, _MEMBERS, [0] * A_SIDE + [1, 2, 3] + [4] * A_SIDE + [5])
