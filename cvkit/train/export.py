"""Write a trained network as the ONNX file that a run loads."""

import logging
import os
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import onnx
import torch
from torch import nn

from cvkit.arrays import Array
from cvkit.nets.detector import DetectorNet
from cvkit.nets.pose import PoseNet

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to an analytics service unless this comes first
from onnxruntime import quantization

_CALIBRATION_PICTURES = 200


def export(net: nn.Module, inputs: Iterator[Array], path: Path, metadata: dict[str, str]) -> None:
    """`inputs` are typical ones. Their `free_axes` may have any length in the file.

    A network that is run a step at a time gives that step and its inputs, from `exported`.
    """
    sample = torch.from_numpy(next(inputs)[None])
    net, samples = cast(Any, net).exported(sample) if hasattr(net, "exported") else (net, (sample,))
    ports = list(getattr(net, "ports", ["image"]))
    takes, free = ports[: len(samples)], {axis: f"axis{axis}" for axis in cast(tuple[int, ...], net.free_axes)}
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, but writes no source paths
        torch.onnx.export(
            net.eval(),
            samples,
            path,
            input_names=takes,
            output_names=ports[len(samples) :],
            dynamic_axes=dict.fromkeys(takes, free),
            dynamo=False,
        )
    if isinstance(net, DetectorNet | PoseNet):  # they take most of a run's time
        _to_8_bits(path, takes[0], islice(inputs, _CALIBRATION_PICTURES))
    model = onnx.load(path)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)


def _to_8_bits(path: Path, port: str, pictures: Iterator[Array]) -> None:
    inputs = ({port: picture[None]} for picture in pictures)
    logging.getLogger().addFilter(lambda record: "pre-processing" not in record.getMessage())  # advice that is no use
    quantization.quantize_static(
        path,
        path,
        SimpleNamespace(get_next=lambda: next(inputs, None)),
        op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
        nodes_to_exclude=["/head/Conv"],  # boxes and keypoints need more than 256 levels
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        reduce_range=True,  # or sums overflow on processors without VNNI
        calibrate_method=quantization.CalibrationMethod.Percentile,
    )
