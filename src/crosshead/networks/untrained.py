"""An encoder's vectors as they were before any training for titles."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers

from crosshead.networks.hub import batches_by_length, load_pretrained

_INPUT_TOKENS = 128  # as much as the section-titles paper's models read
_BATCH_TOKENS = 4096


def untrained_vectors(name: str, texts: Sequence[str], *, fetch: bool) -> dict[str, np.ndarray]:
    """Unit rows, by the first token's state ("CLS") and by the mean of all states ("mean")."""
    tokenizer, network = load_pretrained(name, transformers.AutoModel, fetch=fetch)
    limit = min(_INPUT_TOKENS, network.config.max_position_embeddings - 2)
    rows = [tokenizer(text, truncation=True, max_length=limit) for text in texts]
    vectors = torch.empty(2, len(rows), network.config.hidden_size)
    for batch in batches_by_length([len(row["input_ids"]) for row in rows], _BATCH_TOKENS):
        inputs = tokenizer.pad([rows[row] for row in batch], return_tensors="pt")
        with torch.no_grad():
            states = network(**inputs).last_hidden_state  # [batch, tokens, width]
        vectors[0, batch] = states[:, 0]
        vectors[1, batch] = (states * inputs["attention_mask"][..., None]).sum(1)
    first, mean = torch.nn.functional.normalize(vectors, dim=-1).numpy()
    return {"CLS": first, "mean": mean}
