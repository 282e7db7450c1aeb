"""The three models of "Smart Initialization Yields Better Convergence Properties"."""

from dataclasses import dataclass, replace
from typing import Literal

from crosshead.training.settings import Preset, SettingError, Settings

BY_EPOCHS = 10**9  # as `steps`: leave the run's length to `epochs`


@dataclass(frozen=True)
class AbsSettings(Settings):
    """The defaults are `samp-soft-2`, which has every part of the smart start."""

    steps: int = BY_EPOCHS
    epochs: int = 30  # at most, with a validation after each
    patience: int = 2
    batch_size: int = 512  # pairs of a text and its title

    vocabulary: int = 75_000
    source_words: int = 23
    title_words: int = 30
    context: int = 5  # C
    window: int = 2  # Q
    hidden: int = 400  # H
    width: int = 200  # D, unless a file of vectors sets it

    # A GloVe or word2vec file, or an encoder on the Hub or in a folder; "" for none.
    vectors: str = "sentence-transformers/all-MiniLM-L6-v2"
    unit_vectors: bool = True
    start_tables: bool = True  # E, F and G from the vectors
    start_w: bool = True
    start_v: bool = True
    start_p: bool = True
    start_bias: bool = True
    attention_bias: Literal["none", "positions", "slope"] = "positions"
    attention_slope: float = -0.22
    read_words: int = 0  # by the finished model, if not source_words
    term_weights: Literal["none", "tuned", "learned"] = "none"  # "learned" starts from "tuned"
    apart_epochs: int = 0  # at first, each component predicts the next word alone

    samples: int = 2048  # 0 for the full softmax
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: float = 0.005
    halve_epochs: float = 1.5  # 0 halves the rate after each validation without a gain
    normalise_epochs: int = 1  # 0 for never
    table_penalty: float = 0.0  # on the mean squared length of a batch's embeddings

    valid_pairs: int = 1536
    decoded_pairs: int = 256  # of those, greedily, for ROUGE during training
    beams: int = 5
    drop_repeats: bool = True
    drop_dangling: bool = True
    tune_on: str = ""  # pairs to tune ABS+ on, such as DUC-2003; "" for plain ABS
    tuning_rounds: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(4, "vocabulary")
        self.require_at_least(1, "epochs", "source_words", "title_words", "context", "hidden")
        self.require_at_least(1, "width", "valid_pairs", "decoded_pairs", "beams", "tuning_rounds")
        self.require_at_least(0, "window", "read_words", "apart_epochs", "samples", "learning_rate")
        self.require_at_least(0, "halve_epochs", "normalise_epochs", "table_penalty")
        if self.attention_bias == "positions" and self.read_words > self.source_words:
            raise SettingError("to read more words than source_words, set attention_bias=slope")
        if not self.vectors and (self.start_tables or self.start_w or self.start_v):
            raise SettingError("without vectors, set start_tables, start_w and start_v to false")


_SECOND = AbsSettings()
_FIRST = replace(_SECOND, start_w=False, start_v=False, start_p=False, halve_epochs=10.0)
_RUSH = replace(_FIRST, start_bias=False, attention_bias="none", samples=0, batch_size=64)

PRESETS = {
    name: Preset("crosshead.training.abs:AbsTask", settings, summary)
    for name, settings, summary in (
        ("rush-reimp", _RUSH, "ABS of Rush et al., with pretrained embeddings and Adam."),
        ("samp-soft-1", _FIRST, "ABS with sampled softmax, frequency bias and decaying attention."),
        ("samp-soft-2", _SECOND, "ABS with the whole smart start and a faster decay of the rate."),
    )
}
