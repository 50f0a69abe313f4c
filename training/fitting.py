"""The loop that fine-tunes a network, and writes it as ONNX."""

import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import torch
from torch import Tensor, nn

Item = TypeVar("Item")

_TOKENS_A_BATCH = 1100
_WARMING = 0.06  # The share of the steps over which the rate rises. It then falls to zero.


@dataclass(frozen=True)
class Fitting:
    """A run is `saved` after each epoch, and goes on from there."""

    epochs: int
    seed: int
    saved: Path
    device: str = field(default_factory=lambda: "cuda" if torch.cuda.is_available() else "cpu")

    def precision(self) -> torch.autocast:
        """Half precision where the processor has it. Elsewhere it is eight times as slow."""
        is_fast = self.device == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return torch.autocast(self.device, torch.bfloat16, enabled=is_fast)

    def run(
        self,
        network: nn.Module,
        rates: list[tuple[float, list[Tensor]]],
        batches: Callable[[random.Random, bool], list[list[Item]]],
        loss: Callable[[list[Item], random.Random], Tensor],
    ) -> None:
        """Train a network in place. `rates` has a learning rate for each group of its weights.

        `batches` is told whether the epoch is the last.
        """
        optimiser = torch.optim.AdamW([{"params": group} for _, group in rates], fused=True)
        done = 0
        if self.saved.exists():
            done, weights, moments = torch.load(self.saved, map_location=self.device)
            network.load_state_dict(weights)
            optimiser.load_state_dict(moments)
        for epoch in range(done, self.epochs):
            chance, total = random.Random(self.seed + epoch), 0.0
            torch.manual_seed(self.seed + epoch)
            plan = batches(chance, epoch == self.epochs - 1)
            for step, batch in enumerate(plan, 1):
                progress = (epoch + step / len(plan)) / self.epochs
                share = min(progress / _WARMING, (1 - progress) / (1 - _WARMING))
                for group, (rate, _) in zip(optimiser.param_groups, rates, strict=True):
                    group["lr"] = rate * share
                optimiser.zero_grad()
                (error := loss(batch, chance)).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1)
                optimiser.step()
                total += error.item()
                if step % 100 == 0 or step == len(plan):
                    print(f"Epoch {epoch + 1}, {step}/{len(plan)}: {total / step:.3f}", flush=True)
            partial = self.saved.with_suffix(".new")
            torch.save((epoch + 1, network.state_dict(), optimiser.state_dict()), partial)
            partial.replace(self.saved)
        network.cpu().eval()


def batches_of(
    items: Sequence[Item], size: Callable[[Item], int], chance: random.Random
) -> list[list[Item]]:
    """In a random order, each of about one length, so that there is hardly any padding."""
    batches: list[list[Item]] = [[]]
    for one in sorted(items, key=lambda one: (size(one), chance.random())):
        if len(batches[-1]) * (size(one) + 8) >= _TOKENS_A_BATCH:
            batches.append([])
        batches[-1].append(one)
    return chance.sample(batches, len(batches))


def export(network: nn.Module, sample: dict[str, Tensor], path: Path) -> None:
    """Write a network of one line of tokens, at one byte a weight."""
    from onnxruntime.quantization import quantize_dynamic

    axes = {name: {1: "tokens"} for name in sample}
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        whole, inputs = Path(folder) / path.name, tuple(sample.values())
        torch.onnx.export(
            network, inputs, whole, input_names=list(sample), dynamic_axes=axes, dynamo=False
        )
        # Seven bits, since CPUs without VNNI overflow on eight.
        quantize_dynamic(whole, path, reduce_range=True, per_channel=True)
