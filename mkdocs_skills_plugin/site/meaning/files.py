"""Where a model's files are: in a folder, or in the cache of the Hugging Face Hub's client."""

import os
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from ...errors import SkillsError
from ...text import one_line


class ModelFiles(NamedTuple):
    tokenizer: Path
    network: Path


def model_files(name: str, home: Path, offline: bool) -> ModelFiles:
    """Its spelling alone makes `name` a folder, so that a pull request cannot add one that stands in for a Hub model."""
    is_folder = name.startswith((".", "~")) or os.path.isabs(name)
    return ModelFiles._make(
        _in_folder(home / os.path.expanduser(name), file) if is_folder else _from_hub(name, file, offline)
        for file in ("tokenizer.json", "onnx/model.onnx")
    )


def _in_folder(folder: Path, file: str) -> Path:
    if not (folder / file).is_file():
        raise SkillsError(f"`search_model`: {folder} has no {file}. Name the folder of a model that has ONNX weights.")
    return folder / file


def _from_hub(name: str, file: str, offline: bool) -> Path:
    """Once it is here the Hub is not asked again, so an outage there stops no build."""
    try:
        if isinstance(path := try_to_load_from_cache(name, file), str):
            return Path(path)
        if offline:
            raise SkillsError(f"`search_model`: {name} has not been downloaded. Build once without `offline`.")
        return Path(hf_hub_download(name, file))
    except SkillsError:
        raise
    except Exception as error:  # the client lets through those of its HTTP library, which differs between its versions
        raise SkillsError(
            f"`search_model`: {file} of {name} cannot be downloaded: {one_line(str(error), 200)} "
            "Check the name and the network, or start a folder's path with `./`."
        ) from None
