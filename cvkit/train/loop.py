"""The training loop: a time budget, and checkpoints."""

import json
import logging
import math
import time
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from cvkit.arrays import Array
from cvkit.nets.runtime import MODEL_FORMAT
from cvkit.train.export import export

CHECKPOINT_EVERY_S = 120
WARM_UP = 0.03  # of the budget

Example = Callable[[np.random.Generator], tuple[Array, ...]]  # the input, then its targets
Loss = Callable[..., dict[str, Tensor]]  # of the network's outputs, then the targets

log = logging.getLogger(__name__)


class _FullPrecisionConv(nn.Conv2d):
    """In bfloat16 on a CPU, the gradient of a depthwise convolution takes most of a step."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float())


def stacked(example: Example, count: int) -> Example:
    """Return what draws a batch, from what draws one example."""
    return lambda rng: tuple(map(np.stack, zip(*(example(rng) for _ in range(count)), strict=True)))


def fit(
    net: nn.Module,
    draw: Example,
    loss: Loss,
    stem: Path,
    *,
    minutes: float,
    rate: float,
    seed: int,
    compiled: bool,
    most_steps: float = math.inf,
    notes: Mapping[str, Any] | None = None,
    half: bool = True,
) -> None:
    """Train on the batches that `draw` gives, for `minutes` or `most_steps`, whichever ends first.

    It writes `stem`.safetensors as it goes and `stem`.onnx at the end, both with the `notes`.
    """
    metadata = {"cvkit_format": MODEL_FORMAT} | ({"cvkit_notes": json.dumps(notes)} if notes else {})
    torch.set_flush_denormal(True)  # they are slow, and a softmax is full of them
    device = "cuda" if torch.cuda.is_available() else "cpu"
    half = half and (device == "cuda" or torch.cpu._is_avx512_bf16_supported())
    net.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for layer in net.modules():
        if device == "cpu" and isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.__class__ = _FullPrecisionConv
    optimiser = torch.optim.AdamW(net.parameters(), rate, weight_decay=0.02, fused=True)

    def losses(images: Tensor, *targets: Tensor) -> dict[str, Tensor]:
        with torch.autocast(device, torch.bfloat16, enabled=half):
            outputs = net(images)
        return loss(*(output.float() for output in outputs), *targets)

    forward = torch.compile(losses) if compiled else losses
    rng = np.random.default_rng(seed)
    started = saved = time.monotonic()
    recent, steps = [], 0
    while (done := max((time.monotonic() - started) / (60 * minutes), steps / most_steps)) < 1 or not steps:
        parts = forward(*(torch.from_numpy(column).to(device) for column in draw(rng)))
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 5)
        optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)
        optimiser.step()
        optimiser.zero_grad()
        recent.append([part.item() for part in parts.values()])
        steps += 1
        if steps == 1:  # compiling is not training
            started = saved = time.monotonic()
        if time.monotonic() - saved > CHECKPOINT_EVERY_S:
            means = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(parts, np.mean(recent, 0), strict=True))
            log.info("%3.0f%%, %d steps: %s", 100 * done, steps, means)
            _checkpoint(net, stem, metadata)
            recent, saved = [], time.monotonic()
    _checkpoint(net, stem, metadata)
    export(net.cpu(), (row for _ in count() for row in draw(rng)[0]), stem.with_suffix(".onnx"), metadata)
    log.info("Trained for %d steps.", steps)


def _checkpoint(net: nn.Module, stem: Path, metadata: dict[str, str]) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    state = {name: tensor.contiguous() for name, tensor in net.state_dict().items()}
    save_file(state, partial := stem.with_suffix(".partial"), metadata)
    partial.replace(stem.with_suffix(".safetensors"))
