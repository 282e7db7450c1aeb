"""What each family of models does for `Model`."""

import importlib
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from crosshead.document import Title
from crosshead.errors import ModelError
from crosshead.runtime.folder import ModelFolder

Style = Literal["heading", "headline"]
Space = Literal["role", "topic"]

# A config's "family", and the module whose `open_writer(folder)` runs it.
FAMILIES = {
    "copying": "crosshead.runtime.copying",
    "bert": "crosshead.runtime.bert",
    "abs": "crosshead.runtime.abs",
}


@dataclass(frozen=True, slots=True)
class Request:
    """A text to name."""

    text: str
    style: Style = "heading"
    max_chars: int | None = None
    neighbours: Sequence[Set[str]] = ()  # the lower-case words of each nearby section


class Writer(Protocol):
    """Called from several threads at once. No result depends on the rest of its batch."""

    def reads(self, text: str) -> bool:
        """Whether the text is in a language that the model was trained on, as far as it knows."""

    def suggest(self, requests: Sequence[Request], n: int) -> list[list[Title]]:
        """Up to `n` different, post-processed titles for each, best first."""

    def embed(self, texts: Sequence[str], space: Space) -> np.ndarray:
        """A vector for each text, of any length: [texts, width]."""


def open_writer(folder: ModelFolder) -> Writer:
    config = folder.path / "config.json"
    family = folder.config["family"]
    if family not in FAMILIES:
        raise ModelError(f"{config}: names an unknown family, {family!r}; upgrade crosshead")
    try:
        return importlib.import_module(FAMILIES[family]).open_writer(folder)
    except (KeyError, TypeError) as error:
        raise ModelError(f"{config}: is damaged ({error!r}); copy or train it again") from error
