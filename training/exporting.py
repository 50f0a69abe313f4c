"""Write a network as ONNX."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn

from everwhen.reading.model.labels import SHAPES


def export(network: nn.Module, path: Path) -> None:
    """For one line of tokens, at one byte a weight."""
    sample = {"pieces": torch.ones(1, 9).long(), "shapes": torch.zeros(1, 9, SHAPES)}
    axes = {name: {1: "tokens"} for name in sample}
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        whole, inputs = Path(folder) / path.name, tuple(sample.values())
        torch.onnx.export(
            network.cpu(), inputs, whole, input_names=list(sample), dynamic_axes=axes, dynamo=False
        )
        # Seven bits, since CPUs without VNNI overflow on eight.
        quantize_dynamic(whole, path, reduce_range=True, per_channel=True)
