"""The training loop that every torch model here shares."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch

from nosograph import progress
from nosograph.errors import NosographError

WARM_UP = 0.06
# A validation score that creeps up by less does not keep training going.
MIN_GAIN = 1e-3

_generator = threading.Lock()


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bfloat16(device: torch.device) -> bool:
    """Where it is emulated, bfloat16 is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def fit[Batch](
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
        _backward(task, step, loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    return losses


def fit_until_best(
    task: str,
    module: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    losses_of_epoch: Callable[[], Iterable[torch.Tensor]],
    validate: Callable[[], float],
    epochs: int,
    patience: int,
) -> dict[str, int]:
    """A step for each loss, until `validate` has not risen for `patience` epochs. The best weights stay."""
    best, best_epoch, kept = -np.inf, 0, deepcopy(module.state_dict())
    mark, mark_epoch = best, 0
    for epoch in range(1, epochs + 1):
        module.train()
        for loss in losses_of_epoch():
            progress.report(task, epoch, epochs)
            _backward(task, epoch, loss)
            optimizer.step()
            optimizer.zero_grad()
        module.eval()
        with torch.no_grad():
            score = validate()
        if score > best:
            best, best_epoch = score, epoch
            for name, value in module.state_dict().items():
                kept[name].copy_(value)
        if score > mark + MIN_GAIN:
            mark, mark_epoch = score, epoch
        elif epoch - mark_epoch >= patience:
            break
    module.load_state_dict(kept)
    return {"epochs": epoch, "bestEpoch": best_epoch}


def _backward(task: str, step: int, loss: torch.Tensor) -> None:
    if not loss.isfinite():
        raise NosographError(f"{task} diverged at step {step}. Try another seed.")
    progress.check()
    loss.backward()


def seeded[Built](seed: int, build: Callable[[], Built]) -> Built:
    """Layers draw their first weights from torch's one generator, which all calls share."""
    with _generator, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return build()


def loss_summary(losses: Sequence[float]) -> dict[str, float]:
    """For a model's card."""
    tenth = -(-len(losses) // 10)
    first, last = (round(float(np.mean(each)), 4) for each in (losses[:tenth], losses[-tenth:]))
    return {"steps": len(losses), "firstLoss": first, "lastLoss": last}


def weights_of(module: torch.nn.Module) -> dict[str, np.ndarray]:
    return {name: value.detach().cpu().numpy() for name, value in module.state_dict().items()}


def load_weights(module: torch.nn.Module, weights: Mapping[str, np.ndarray]) -> None:
    """Takes the module's own from among `weights`."""
    module.load_state_dict({name: torch.tensor(weights[name]) for name in module.state_dict()})
