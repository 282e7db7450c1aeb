"""Pretrained models from a folder or the Hugging Face Hub, loaded without running their code."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from crosshead.errors import ModelError

log = logging.getLogger("crosshead")


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Keep transformers' loading bars and reports off standard error."""
    settings = transformers.logging
    verbosity, bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if bars:
            settings.enable_progress_bar()


def load_pretrained(name: str, kind: Any, *, fetch: bool = True) -> tuple[Any, Any]:
    """The tokenizer and the float32 network of `name`; `kind` is one of the AutoModel classes."""

    def load(local: bool) -> tuple[Any, Any]:
        safely = {"local_files_only": local, "trust_remote_code": False}
        with _quiet():
            network = kind.from_pretrained(
                name, use_safetensors=True, dtype=torch.float32, **safely
            )
            return transformers.AutoTokenizer.from_pretrained(name, **safely), network.eval()

    is_path = Path(name).exists() or name.startswith((".", "/", "~"))
    try:
        try:
            return load(local=True)
        except OSError:
            if is_path or not fetch:
                raise
        log.info(f"fetching {name} from the Hugging Face Hub; it is kept for later runs")
        return load(local=False)
    except Exception as error:  # the libraries' errors share no narrower base
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"{name}: cannot be loaded ({cause}); "
            "name a model on the Hub, or a folder that holds one in safetensors"
        ) from error


def versioned_name(name: str) -> str:
    """For a signature: the name of a loaded model, and the Hub's commit where there is one."""
    if Path(name).exists():
        return name
    config = transformers.utils.cached_file(name, "config.json", local_files_only=True)
    return f"{name}@{Path(config).parent.name[:7]}"


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Row numbers, in batches of like length that hold about `tokens` once padded."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > tokens:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def use_threads(threads: int | None) -> None:
    if threads is not None:
        torch.set_num_threads(threads)
