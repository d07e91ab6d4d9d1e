"""The graph variational RNN that predicts three players' paths (Teranishi et al. 2022)."""

import torch
from torch import Tensor, nn

from cvkit.nets.path_layout import AGENTS, HZ, LATENT, MEMBERS, STEPS, WATCHED

_MEMORY, _EDGE, _HEADS = 48, 16, 5
_VECTORS = 3 * _HEADS + 1  # each head's mean offset, velocity and coming move; and his own velocity
_STATE = 4 + _MEMORY  # his place and velocity come first


class Cell(nn.Module):
    """One step. A player accelerates along vectors that the graph gives him, which needs little data to learn."""

    sides: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("sides", torch.tensor([[1.0], [-1.0], [-1.0]]), persistent=False)
        self.kinds, self.geometry = nn.Linear(6, _EDGE), nn.Linear(3, _EDGE, bias=False)
        self.attention = nn.Linear(_EDGE, _HEADS)
        self.context = nn.Sequential(nn.Linear(2 * _VECTORS + 3, 32), nn.SiLU())
        self.prior, self.posterior = nn.Linear(_MEMORY, 2 * LATENT), nn.Linear(_MEMORY + 2, 2 * LATENT)
        self.recurrence = nn.GRUCell(32 + LATENT + 2, _MEMORY)
        self.decoder = nn.Sequential(nn.Linear(_MEMORY + 32 + LATENT, 48), nn.SiLU(), nn.Linear(48, 2 * _VECTORS + 4))
        nn.init.zeros_(self.decoder[2].weight)  # type: ignore[arg-type]
        nn.init.zeros_(self.decoder[2].bias)  # type: ignore[arg-type]

    def messages(self, xy: Tensor, velocity: Tensor, others: Tensor) -> Tensor:
        """Return the vectors (n, samples, 3, heads * 3, 2) that each agent gets from everyone else."""
        flags = torch.cat([self.sides, torch.zeros_like(self.sides).expand(-1, 2), torch.ones_like(self.sides)], 1)
        agents = torch.cat([xy, velocity, velocity, flags.expand(*xy.shape[:2], -1, -1)], -1)
        nodes = torch.cat([agents, others[:, None].expand(-1, xy.shape[1], -1, -1)], 2)
        side, keeper, ball, seen = (nodes[:, :1, None, :, index] for index in range(6, 10))
        is_agent = (torch.arange(nodes.shape[2], device=xy.device) < AGENTS).to(xy.dtype)
        kinds = torch.broadcast_tensors(side * self.sides, side, keeper, ball, is_agent, self.sides)
        offset = nodes[:, :, None, :, :2] - xy[..., None, :]
        distance = (offset.square().sum(-1, keepdim=True) + 4).log()
        edges = self.kinds(torch.stack(kinds, -1)) + self.geometry(torch.cat([distance - 5, offset.abs() / 10], -1))
        is_linked = seen * (1 - torch.eye(AGENTS, AGENTS + others.shape[1], device=xy.device))
        weights = (self.attention(edges.relu()).transpose(-1, -2) * 2 - 1e3 * (1 - is_linked[..., None, :])).softmax(-1)
        means = (weights.flatten(2, 3) @ nodes[..., :6]).reshape(xy.shape[0], xy.shape[1], AGENTS, _HEADS, 6)
        apart = means[..., :2] - xy[..., None, :]
        motion = (means[..., 2:] / 8).tanh() * 8  # the ball is much faster than those who follow it
        return torch.cat([(apart / 20).tanh() * 4, motion[..., :2], motion[..., 2:]], -2)

    def forward(
        self, state: Tensor, others: Tensor, real: Tensor, is_told: Tensor, noise: Tensor
    ) -> tuple[Tensor, ...]:
        """Return the next state (n, samples, 3, k) and its negative ELBO. Where `is_told`, he moves to `real`."""
        xy, velocity, memory = state[..., :2], state[..., 2:4], state[..., 4:]
        real, is_told = real[:, None], is_told[:, None]
        vectors = torch.cat([self.messages(xy, velocity, others), velocity[..., None, :]], -2)
        context = self.context(torch.cat([vectors.flatten(-2) / 3, xy / 30, self.sides.expand_as(xy[..., :1])], -1))
        surprise = ((real - xy) * HZ - velocity) * is_told
        prior, posterior = self.prior(memory), self.posterior(torch.cat([memory, surprise.tanh()], -1))
        mean, log_spread = (prior + is_told * (posterior - prior)).chunk(2, -1)
        latent = mean + noise * log_spread.exp()
        outputs = self.decoder(torch.cat([memory, context, latent], -1))
        pulls = outputs[..., 4:].reshape(vectors.shape) * vectors
        change = (pulls.sum(-2) * 0.3 + outputs[..., :2]).clamp(-8, 8) / HZ
        miss = surprise - change * is_told
        velocity = velocity + change + outputs[..., 2:3].sigmoid() * miss
        xy = xy + velocity / HZ + is_told * (real - xy - velocity / HZ)
        inputs = torch.cat([context, latent, surprise.tanh()], -1)
        memory = self.recurrence(inputs.flatten(0, 2), memory.flatten(0, 2)).reshape(memory.shape)

        (prior_mean, prior_log), scale = prior.chunk(2, -1), outputs[..., 3:4].clamp(-2, 2)
        divergence = (
            prior_log - log_spread + ((2 * log_spread).exp() + (mean - prior_mean) ** 2) / (2 * (2 * prior_log).exp())
        )
        surprisal = (divergence - 0.5).sum(-1) + (miss.abs() / scale.exp() + scale).sum(-1)
        return torch.cat([xy, velocity, memory], -1), surprisal


class Step(nn.Module):
    """Every member's step. The state and the noise are (n, members, samples, 3, k)."""

    free_axes = (0,)
    ports = ("state", "others", "real", "is_told", "noise", "next")

    def __init__(self) -> None:
        super().__init__()
        self.cells = nn.ModuleList(Cell() for _ in range(MEMBERS))

    def forward(
        self, state: Tensor, others: Tensor, real: Tensor, is_told: Tensor, noise: Tensor
    ) -> tuple[Tensor, ...]:
        steps = [cell(state[:, k], others, real, is_told, noise[:, k]) for k, cell in enumerate(self.cells)]
        state, surprisal = (torch.stack(column, 1) for column in zip(*steps, strict=True))
        return (state, surprisal) if self.training else (state,)


class PathNet(nn.Module):
    """For training: whole windows (n, 60, 26, 10) -> places (n, 60, members, 3, 2), and the negative ELBO.

    The first three rows of each step are the agents': his place before it, after it, and whether he is told.
    """

    def __init__(self) -> None:
        super().__init__()
        self.step = Step()

    def _start(self, window: Tensor) -> tuple[Tensor, Tensor]:
        """Return the first state, and noise for every step."""
        xy = window[:, 0, None, None, :AGENTS, :2].expand(-1, MEMBERS, -1, -1, -1)
        return nn.functional.pad(xy, (0, _STATE - 2)), torch.randn(STEPS, *xy.shape[:-1], LATENT, device=xy.device)

    def forward(self, window: Tensor) -> tuple[Tensor, Tensor]:
        (state, noise), places, surprisals = self._start(window), [], []
        for moment, draw in zip(window.unbind(1), noise, strict=True):
            state, surprisal = self.step(
                state, moment[:, AGENTS:], moment[:, :AGENTS, 2:4], moment[:, :AGENTS, 4:5], draw
            )
            places.append(state[:, :, 0, :, :2])
            surprisals.append(surprisal[:, :, 0])
        return torch.stack(places, 1), torch.stack(surprisals[:WATCHED], 1)

    def exported(self, window: Tensor) -> tuple[nn.Module, tuple[Tensor, ...]]:
        (state, noise), moment = self._start(window), window[:, 0]
        return self.step, (state, moment[:, AGENTS:], moment[:, :AGENTS, 2:4], moment[:, :AGENTS, 4:5], noise[0])
