"""Finds pretrained models, and goes to the network only for one that is not here yet."""

import os
from pathlib import Path

from huggingface_hub import constants, snapshot_download

from nosograph import progress
from nosograph.errors import NosographError

# Weights come as safetensors only, so that nothing is unpickled.
WANTED = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"]
UNWANTED = ["onnx/*", "openvino/*", "runs/*"]
# The hub's client overflows on a timeout of weeks, which is how people behind a slow mirror say "wait".
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


def model_folder(model: str, home: Path) -> Path:
    """The folder of a Hugging Face model id, or the folder that `model` names."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    # Written after a whole download. It also pins the revision that cached vectors came from.
    receipt = home / "cache" / "downloads" / model.replace("/", "--")
    if receipt.is_file() and os.path.isfile(config := os.fsdecode(receipt.read_bytes())):
        return Path(config).parent
    progress.report(f"Downloading {model}")
    try:
        folder = Path(snapshot_download(model, allow_patterns=WANTED, ignore_patterns=UNWANTED))
    except Exception as error:
        raise NosographError(
            f"The model '{model}' is not a folder and could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check its name and the network, or name a folder that holds it."
        ) from None
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.write_bytes(bytes(folder / "config.json"))
    return folder
