"""The training loop: a time budget, and checkpoints."""

import logging
import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from cvkit.arrays import Array
from cvkit.nets.runtime import MODEL_FORMAT
from cvkit.train.export import CALIBRATION_PICTURES, export

CHECKPOINT_EVERY_S = 120
WARM_UP = 0.03  # of the budget

Example = Callable[[np.random.Generator], tuple[Array, ...]]  # the picture, then its targets
Loss = Callable[..., dict[str, Tensor]]  # of the network's outputs, then the targets

log = logging.getLogger(__name__)


class _FullPrecisionConv(nn.Conv2d):
    """In bfloat16 on a CPU, the gradient of a depthwise convolution takes most of a step."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float())


def fit(
    net: nn.Module,
    example: Example,
    loss: Loss,
    stem: Path,
    *,
    minutes: float,
    batch: int,
    rate: float,
    seed: int,
    start_from: Path | None,
    compiled: bool,
) -> None:
    """Train for `minutes`, and write `stem`.safetensors as it goes and `stem`.onnx at the end."""
    if start_from:
        net.load_state_dict(load_file(start_from))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    half = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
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
    while (done := (time.monotonic() - started) / (60 * minutes)) < 1 or not steps:
        columns = zip(*(example(rng) for _ in range(batch)), strict=True)
        parts = forward(*(torch.from_numpy(np.stack(column)).to(device) for column in columns))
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
            log.info("%3.0f%%, %d pictures: %s", 100 * done, steps * batch, means)
            _checkpoint(net, stem)
            recent, saved = [], time.monotonic()
    _checkpoint(net, stem)
    export(net.cpu(), [example(rng)[0] for _ in range(CALIBRATION_PICTURES)], stem.with_suffix(".onnx"))
    log.info("Trained on %d pictures.", steps * batch)


def _checkpoint(net: nn.Module, stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    state = {name: tensor.contiguous() for name, tensor in net.state_dict().items()}
    save_file(state, partial := stem.with_suffix(".partial"), {"cvkit_format": MODEL_FORMAT})
    partial.replace(stem.with_suffix(".safetensors"))
