"""A pretrained entailment model: does one text follow from another, or go against it?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import transformers

from crosshead.errors import ModelError
from crosshead.networks.hub import batches_by_length, load_pretrained, versioned_name

_WINDOW = 384  # tokens of premise and claim together
_BATCH_TOKENS = 2048


class Verdict(NamedTuple):
    """Probabilities; what is left of 1 is "neither"."""

    follows: float
    contradicts: float


class Entailment:
    def __init__(self, name: str) -> None:
        kind = transformers.AutoModelForSequenceClassification
        self._tokenizer, self._network = load_pretrained(name, kind)
        self.name = versioned_name(name)
        config = self._network.config
        labels = {label.lower(): int(index) for index, label in config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ModelError(
                f"{name}: has no labels called entailment and contradiction; "
                "name a model trained for natural language inference"
            )
        self._columns = [labels["entailment"], labels["contradiction"]]
        # RoBERTa's kin keep two positions for themselves.
        self._window = min(_WINDOW, getattr(config, "max_position_embeddings", _WINDOW) - 2)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """A verdict for each (premise, claim).

        A long premise is read in overlapping windows, and support in any of them is support.
        A claim is read up to a third of a window.
        """
        windows = [self._windows(premise, claim) for premise, claim in pairs]
        rows = [row for group in windows for row in group]
        found = np.empty((len(rows), 2))
        for batch in batches_by_length([len(row["input_ids"]) for row in rows], _BATCH_TOKENS):
            inputs = self._tokenizer.pad([rows[row] for row in batch], return_tensors="pt")
            with torch.inference_mode():
                found[batch] = self._network(**inputs).logits.softmax(-1)[:, self._columns].numpy()
        ends = np.cumsum([len(group) for group in windows], dtype=int)
        return [_overall(group) for group in np.split(found, ends)[:-1]]

    def _windows(self, premise: str, claim: str) -> list[dict[str, list[int]]]:
        claim_spans, spans = self._spans(claim)[: self._window // 3], self._spans(premise)
        claim = claim[: claim_spans[-1][1]] if claim_spans else claim
        room = self._window - len(claim_spans) - 8  # for special tokens, and a word cut in two
        overlap = room // 4
        pieces = [
            premise[spans[start][0] : spans[min(start + room, len(spans)) - 1][1]]
            for start in range(0, max(len(spans) - overlap, min(len(spans), 1)), room - overlap)
        ]
        return [
            dict(self._tokenizer(piece, claim, truncation=True, max_length=self._window))
            for piece in pieces or [""]
        ]

    def _spans(self, text: str) -> list[tuple[int, int]]:
        options = {"add_special_tokens": False, "return_offsets_mapping": True, "verbose": False}
        return self._tokenizer(text, **options)["offset_mapping"]


def _overall(windows: np.ndarray) -> Verdict:
    follows, contradicts = windows.max(axis=0).tolist()
    return Verdict(follows, min(contradicts, 1 - follows))
