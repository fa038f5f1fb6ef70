"""Loads a causal language model into this process."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from nosograph import progress
from nosograph.errors import NosographError


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def load_causal_model(folder: Path, device: torch.device) -> tuple[Any, Any]:
    """The frozen model and its tokenizer. A cancelled call stops at the model's next layer."""
    # Emulated bfloat16 is slower than float32.
    native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device.type == "cuda"
        else torch.cpu.get_capabilities().get("avx512_bf16")
    )
    progress.report("Loading the language model")
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        model = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=torch.bfloat16 if native else torch.float32,
            use_safetensors=True,
            local_files_only=True,
            trust_remote_code=False,
        )
    except (OSError, ValueError, KeyError) as error:
        raise NosographError(
            f"{folder} cannot be used as a language model: {str(error).splitlines()[0]} "
            "Name a causal model with safetensors weights."
        ) from None
    for layers in model.modules():
        if isinstance(layers, torch.nn.ModuleList):
            for layer in layers:
                layer.register_forward_pre_hook(lambda *_: progress.check())
    return model.to(device).eval().requires_grad_(False), tokenizer
