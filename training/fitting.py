"""The loop that fine-tunes a network."""

import os
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from training.batches import Arrays
from training.losses import Batch

HAS_GPU = torch.cuda.is_available()
DEVICE = "cuda" if HAS_GPU else "cpu"
PARTS = 8  # An epoch's batches are made in so many parts, on the cores that training leaves idle.

_WARMING = 0.06  # The share of the steps over which the rate rises. It then falls to zero.

Maker = Callable[[int, int], list[Arrays]]  # The batches of an epoch's part.


def precision() -> torch.autocast:
    """Half precision where the processor has it. Elsewhere it is eight times as slow."""
    is_fast = HAS_GPU or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(DEVICE, torch.bfloat16, enabled=is_fast)


def on_device(arrays: Arrays) -> Batch:
    """A batch as tensors."""
    return {name: torch.as_tensor(one).to(DEVICE) for name, one in arrays.items()}


@dataclass(frozen=True)
class Fitting:
    """A run is `saved` after each epoch, and goes on from there."""

    epochs: int
    seed: int
    saved: Path

    def chance(self, *place: int) -> random.Random:
        """The same numbers for the same place in a run."""
        return random.Random(str((self.seed, *place)))

    def run(
        self,
        network: nn.Module,
        rates: list[tuple[float, list[Tensor]]],
        batches: Maker,
        loss: Callable[[Batch], Tensor],
        report: Callable[[], str] = str,
    ) -> None:
        """Train a network in place. `rates` has a learning rate for each group of its weights."""
        network.to(DEVICE)
        optimiser = torch.optim.AdamW([{"params": group} for _, group in rates], fused=True)
        done, start = 0, time.monotonic()
        if self.saved.exists():
            done, weights, moments = torch.load(self.saved, map_location=DEVICE)
            network.load_state_dict(weights)
            optimiser.load_state_dict(moments)
        parts = _parts(batches, range(done * PARTS, self.epochs * PARTS))
        for epoch in range(done, self.epochs):
            torch.manual_seed(self.seed + epoch)
            network.train()
            for part, plan in zip(range(PARTS), parts, strict=False):
                total = torch.zeros((), device=DEVICE)
                for step, batch in enumerate(plan, 1):
                    progress = (epoch + (part + step / len(plan)) / PARTS) / self.epochs
                    share = min(progress / _WARMING, (1 - progress) / (1 - _WARMING))
                    for group, (rate, _) in zip(optimiser.param_groups, rates, strict=True):
                        group["lr"] = rate * share
                    optimiser.zero_grad()
                    (error := loss(on_device(batch))).backward()
                    nn.utils.clip_grad_norm_(network.parameters(), 1)
                    optimiser.step()
                    total += error.detach() / len(plan)
                where = f"{self.saved.stem}, epoch {epoch + 1}, part {part + 1}"
                print(f"{where}: {total:.3f} at {time.monotonic() - start:.0f} s", flush=True)
            network.eval()
            with torch.no_grad():
                print(report(), flush=True)
            partial = self.saved.with_suffix(".new")
            torch.save((epoch + 1, network.state_dict(), optimiser.state_dict()), partial)
            partial.replace(self.saved)
        network.eval()


class _Parts(Dataset[list[Arrays]]):
    def __init__(self, batches: Maker) -> None:
        self._batches = batches

    def __getitem__(self, number: int) -> list[Arrays]:
        return self._batches(*divmod(number, PARTS))


def _parts(batches: Maker, numbers: range) -> Iterator[list[Arrays]]:
    workers = min((os.cpu_count() or 1) // 3, PARTS) if HAS_GPU else 0
    yield from DataLoader(
        _Parts(batches), None, sampler=numbers, num_workers=workers, collate_fn=list
    )
