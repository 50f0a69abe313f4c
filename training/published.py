"""The base models, and layers with their published weights."""

from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

Weights = dict[str, Tensor]


class Base(NamedTuple):
    """A model on Hugging Face."""

    name: str
    revision: str

    def file(self, name: str) -> Path:
        """One of its files."""
        return Path(hf_hub_download(self.name, name, revision=self.revision))

    def weights(self) -> Weights:
        """By their names within the encoder."""
        stored = load_file(self.file("model.safetensors"))
        return {name.removeprefix("deberta."): one for name, one in stored.items()}


MINILM = Base("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
XSMALL = Base("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24")
LARGE = Base("cross-encoder/nli-deberta-v3-large", "bab4bc7178836f731dcfd18c06ca9def0a137712")


def linear_from(weights: Weights, *names: str) -> nn.Linear:
    """One layer that does the work of these published ones."""
    parts = {
        part: torch.cat([weights[f"{name}.{part}"] for name in names])
        for part in ("weight", "bias")
    }
    linear = nn.Linear(*reversed(parts["weight"].shape))
    linear.load_state_dict(parts)
    return linear


def norm_from(weights: Weights, name: str, least: float = 1e-12) -> nn.LayerNorm:
    """A layer norm with published weights."""
    parts = {part: weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")}
    norm = nn.LayerNorm(len(parts["bias"]), eps=least)
    norm.load_state_dict(parts)
    return norm
