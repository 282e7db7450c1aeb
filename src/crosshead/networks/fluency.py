"""A small language model's view of a title, since entailment models forgive broken grammar."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import transformers

from crosshead.networks.hub import batches_by_length, load_pretrained, versioned_name

_PROMPT = "Headline:"
_ENDINGS = ("\n", "\n\n", ".", ",", ":", "?", '"', '."', ',"', " -", " (", " |")
_BATCH_TOKENS = 512  # each has a row as wide as the vocabulary
_MAX_TOKENS = 96


class Reading(NamedTuple):
    """Log-probabilities."""

    words: float  # of the title, and the prompt's constant share
    stops: float  # that the phrase ends where the title does


class Fluency:
    def __init__(self, name: str) -> None:
        self._tokenizer, self._network = load_pretrained(name, transformers.AutoModelForCausalLM)
        self.name = versioned_name(name)
        endings = self._tokenizer(list(_ENDINGS), add_special_tokens=False)["input_ids"]
        single = {ids[0] for ids in endings if len(ids) == 1}
        self._endings = sorted((single | {self._tokenizer.eos_token_id}) - {None})

    def read(self, titles: Sequence[str]) -> list[Reading]:
        options = {"truncation": True, "max_length": _MAX_TOKENS}
        rows = [self._tokenizer(f"{_PROMPT} {title}", **options)["input_ids"] for title in titles]
        readings = {}
        for batch in batches_by_length([len(row) for row in rows], _BATCH_TOKENS):
            tokens = [torch.tensor(rows[row]) for row in batch]
            # No token sees what follows it, so padding at the end needs no mask.
            padded = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True)
            with torch.inference_mode():
                logits = self._network(padded, attention_mask=torch.ones_like(padded)).logits
                for row, ids, following in zip(batch, tokens, logits.log_softmax(-1), strict=True):
                    words = following[torch.arange(len(ids) - 1), ids[1:]].sum()
                    stops = following[len(ids) - 1, self._endings].logsumexp(0)
                    readings[row] = Reading(float(words), float(stops))
        return [readings[row] for row in range(len(rows))]
