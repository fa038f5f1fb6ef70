"""Loads a causal language model into this process."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.learning.loop import has_fast_bfloat16


def load_causal_model(folder: Path, device: torch.device) -> tuple[Any, Any]:
    """The frozen model and its tokenizer. A cancelled call stops at the model's next layer."""
    progress.report("Loading the language model")
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        model = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=torch.bfloat16 if has_fast_bfloat16(device) else torch.float32,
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
