"""Crosshead's vectors as a step of a scikit-learn pipeline. Needs the [cluster] extra."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

import crosshead
from crosshead.errors import require_extra

require_extra("cluster", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402

if TYPE_CHECKING:
    from crosshead.model import Model
    from crosshead.runtime.writer import Space

SPACES: dict[str, tuple["Space", ...]] = {
    "role": ("role",),
    "topic": ("topic",),
    "both": ("role", "topic"),
}

_MISSING = ("None", "nan", "<NA>")  # as Python, NumPy and pandas print a missing value


class SectionEmbedder(TransformerMixin, BaseEstimator):
    """Turns texts into unit vectors. There is nothing to learn, so `fit` is optional.

    `space` is "role" (what a text is for), "topic" (what it is about), or "both", side by side.
    `model` is a model folder; None is the bundled model. A pickle holds only these settings.
    """

    def __init__(
        self, space: str = "both", model: str | Path | None = None, threads: int | None = None
    ) -> None:
        self.space = space
        self.model = model
        self.threads = threads

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        self.transform([])  # wrong settings fail here, as scikit-learn's own do
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        if self.space not in SPACES:
            raise ValueError(f"space must be one of {', '.join(SPACES)}, not {self.space!r}")
        texts, spaces = _texts(X), SPACES[self.space]
        parts = [self._loaded().embed(texts, space) for space in spaces]
        return np.hstack(parts) / np.float32(len(spaces) ** 0.5)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        widths = {space: self._loaded().embed([], space).shape[1] for space in SPACES[self.space]}
        return np.array([f"{space}{i}" for space in widths for i in range(widths[space])], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _loaded(self) -> "Model":
        if self.model is None:
            return _load(None, self.threads, 0)
        folder = Path(self.model).resolve()
        changed = max((file.stat().st_mtime_ns for file in folder.glob("*")), default=0)
        return _load(folder, self.threads, changed)


@functools.lru_cache(maxsize=2)  # a grid search clones the step many times
def _load(folder: Path | None, threads: int | None, changed: int) -> "Model":
    return crosshead.load(folder, threads=threads)


def _texts(values: Any) -> list[str]:
    """A list, array or series of texts, or a table with one column. A missing text is empty."""
    if isinstance(values, str):
        raise ValueError("expected several texts, not one string; put it in a list")
    array = np.array(values if hasattr(values, "shape") else list(values), object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"expected one column of texts, not an array of shape {array.shape}")
    texts = [
        "" if str(value) in _MISSING and not isinstance(value, str) else value for value in array
    ]
    if wrong := [text for text in texts if not isinstance(text, str)]:
        raise ValueError(f"expected texts, not {type(wrong[0]).__name__}")
    return texts
