"""Write a trained network as the ONNX file that a run loads."""

import logging
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import cast

import onnx
import torch
from torch import nn

from cvkit.arrays import Array
from cvkit.nets.detector import DetectorNet
from cvkit.nets.pose import PoseNet
from cvkit.nets.runtime import MODEL_FORMAT

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to an analytics service unless this comes first
from onnxruntime import quantization

CALIBRATION_PICTURES = 200


def export(net: nn.Module, pictures: Sequence[Array], path: Path) -> None:
    """`pictures` are typical inputs. The input's `free_axes` may have any length in the file."""
    takes, *gives = cast(tuple[str, ...], getattr(net, "ports", ("image",)))
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, but writes no source paths
        torch.onnx.export(
            net.eval(),
            (torch.from_numpy(pictures[0][:1] if pictures[0].ndim == 2 else pictures[0][None]),),
            path,
            input_names=[takes],
            output_names=gives,
            dynamic_axes={takes: {axis: f"axis{axis}" for axis in cast(tuple[int, ...], net.free_axes)}},
            dynamo=False,
        )
    if isinstance(net, DetectorNet | PoseNet):  # they take most of a run's time
        _to_8_bits(path, takes, pictures)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"cvkit_format": MODEL_FORMAT})
    onnx.save(model, path)


def _to_8_bits(path: Path, port: str, pictures: Sequence[Array]) -> None:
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
