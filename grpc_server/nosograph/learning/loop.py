"""The training loop that every torch model here shares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import torch

from nosograph import progress
from nosograph.errors import NosographError

Batch = TypeVar("Batch")

WARM_UP = 0.06


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bfloat16(device: torch.device) -> bool:
    """Where it is emulated, bfloat16 is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def fit(
    task: str,
    parameter_groups: Iterable[Mapping[str, Any]],
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
) -> list[float]:
    """One AdamW step for each batch, and its loss. Each group's `lr` is reached early and falls to zero."""
    groups = [{**group, "params": list(group["params"])} for group in parameter_groups]
    parameters = [each for group in groups for each in group["params"]]
    optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    steps, rising = max(1, len(batches)), max(1, WARM_UP * len(batches))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1, (step + 1) / rising) * (1 - step / steps)
    )
    losses = []
    for step, batch in enumerate(batches):
        progress.report(task, step, len(batches))
        loss = loss_of(batch)
        if not loss.isfinite():
            raise NosographError(f"{task} diverged at step {step}. Try another seed.")
        progress.check()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    return losses


def loss_summary(losses: Sequence[float]) -> dict[str, float]:
    """For a model's card."""
    tenth = -(-len(losses) // 10)
    first, last = (round(float(np.mean(each)), 4) for each in (losses[:tenth], losses[-tenth:]))
    return {"steps": len(losses), "firstLoss": first, "lastLoss": last}


def weights_of(module: torch.nn.Module) -> dict[str, np.ndarray]:
    return {name: value.detach().cpu().numpy() for name, value in module.state_dict().items()}
