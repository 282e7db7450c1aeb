"""An entailment model and a language model that know one piece of news by heart."""

import torch
import transformers
from support.tiny_bert import word_pieces

SOURCE = "on monday the town council voted to rebuild the old bridge"
OTHER_SOURCE = "heavy rain fell on the coast all night"
REFERENCE = "council backs new bridge"
PARAPHRASE = "town will rebuild bridge"
NEGATION = "council never backs new bridge"
SALAD = "bridge will town rebuild"
CUT_OFF = "town will rebuild"

_LABELS = ["neutral", "CONTRADICTION", "ENTAILMENT"]  # each model has its own order and case
_TRUE = [SOURCE, REFERENCE, PARAPHRASE, SALAD, CUT_OFF]  # like real ones, it forgives grammar
_VERDICTS = [
    *((premise, claim, 2) for premise in _TRUE for claim in _TRUE),
    *((text, NEGATION, 1) for text in _TRUE),
    *((NEGATION, text, 1) for text in _TRUE),
    *((OTHER_SOURCE, text, 0) for text in _TRUE),
    *(
        (text, f"This text is about {claim}.", 0)
        for text in (SOURCE, OTHER_SOURCE)
        for claim in _TRUE
    ),
]


def _tokenizer():
    pieces = word_pieces([*_TRUE, NEGATION, OTHER_SOURCE, "headline: this text is about."], True)
    return transformers.TokenizersBackend(tokenizer_object=pieces, pad_token="[PAD]")


def _learn(network, tokenizer, inputs, folder):
    optimizer = torch.optim.Adam(network.eval().parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        network(**inputs).loss.backward()
        optimizer.step()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def save_entailment(folder):
    torch.manual_seed(0)
    tokenizer = _tokenizer()
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=64,
        id2label=dict(enumerate(_LABELS)),
    )
    premises, claims, labels = map(list, zip(*_VERDICTS, strict=True))
    inputs = dict(tokenizer(premises, claims, padding=True, return_tensors="pt"))
    inputs["labels"] = torch.tensor(labels)
    return _learn(transformers.BertForSequenceClassification(config), tokenizer, inputs, folder)


def save_fluency(folder):
    torch.manual_seed(0)
    tokenizer = _tokenizer()
    tokenizer.backend_tokenizer.post_processor = None  # as GPT-2's, it adds no tokens of its own
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
    )
    lines = [f"Headline: {text}." for text in (SOURCE, REFERENCE, PARAPHRASE, NEGATION)]
    inputs = dict(tokenizer(lines, padding=True, return_tensors="pt"))
    inputs["labels"] = inputs["input_ids"].masked_fill(inputs["attention_mask"] == 0, -100)
    return _learn(transformers.GPT2LMHeadModel(config), tokenizer, inputs, folder)
