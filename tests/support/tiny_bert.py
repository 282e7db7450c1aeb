"""Encoders of the BERT family that are small enough to train in a test, and a set to learn."""

import json
import re

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

PAIRS = [
    ("The town was founded in 1850 beside the river.", "Early history"),
    ("Winters are cold, and the summers are dry.", "Climate"),
    ("She won two medals at the games in Zürich.", "Medals (Zürich)"),
    ("Trains and buses run to the coast every hour of the day and of the night.", "Transport"),
    ("Календарът е въведен през 1582 година от папата.", "Нов григориански календар"),
    ("Self-driving cars came later.", "Self-driving cars"),
]
TEXTS, TITLES = map(list, zip(*PAIRS, strict=True))

_MARKS = {name: f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
_SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 130,
    "pad_token_id": 0,
}
_OWN_SIZES = {
    "distilbert": {"hidden_dim": 64},
    "albert": {"intermediate_size": 64, "embedding_size": 16},
    "electra": {"intermediate_size": 64, "embedding_size": 16},
}


def word_pieces(texts, lowercase=False):
    """A tokenizer that knows these texts' words, the longer ones in two pieces."""
    normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    words = re.findall(r"\w+|\S", normalizer.normalize_str(" ".join(texts)))
    pieces = {piece for word in words for piece in (word[:6], f"##{word[6:]}")} - {"##"}
    vocabulary = {piece: n for n, piece in enumerate([*_MARKS.values(), *sorted(pieces)])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.add_special_tokens(list(_MARKS.values()))
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer


def tiny_encoder(kind="bert", vocabulary=50):
    torch.manual_seed(0)
    sizes = _SIZES | _OWN_SIZES.get(kind, {"intermediate_size": 64})
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=vocabulary, initializer_range=0.15, **sizes
    )
    return transformers.AutoModel.from_config(config, attn_implementation="eager")


def save_encoder(folder, kind="bert", lowercase=False):
    tokenizer = word_pieces(TEXTS + TITLES, lowercase)
    transformers.logging.disable_progress_bar()
    tiny_encoder(kind, tokenizer.get_vocab_size()).save_pretrained(folder)
    marks = {f"{name}_token": mark for name, mark in _MARKS.items()}
    transformers.TokenizersBackend(tokenizer_object=tokenizer, **marks).save_pretrained(folder)
    return folder


def save_pairs(path, pairs=PAIRS):
    lines = (json.dumps({"text": text, "titles": [title]}) + "\n" for text, title in pairs)
    path.write_text("".join(lines), "utf-8")
    return path


def quick(encoder, **changes):
    """Settings under which a -small preset learns PAIRS in a second or so."""
    settings = {"encoder": str(encoder), "steps": 80, "batch_size": 6, "validations": 1}
    settings |= {"learning_rate": 2.0, "decoder_rate": 2.0, "train_embeddings": True}
    settings |= {"device": "cpu", "precision": "fp32", "title_tokens": 8}
    return {key: value for key, value in (settings | changes).items() if value is not None}
