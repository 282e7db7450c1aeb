"""The section-titles paper's four models: as published, for Gigaword, and for a laptop."""

from dataclasses import dataclass, replace
from typing import Literal

from crosshead.training.settings import Preset, SettingError, Settings


@dataclass(frozen=True)
class BertSettings(Settings):
    """The defaults are the paper's, where it gives them."""

    steps: int = 2_000_000
    validations: int = 100
    valid_examples: int = 2000

    encoder: str = "google-bert/bert-base-uncased"  # a hub name or a folder
    encoder_layers: int = 0  # how many of its lower layers to keep; 0 for all
    decoder: Literal["trans", "rnn", "rnn-attn"] = "rnn"
    source_tokens: int = 128
    title_tokens: int = 32
    dropout: float = 0.1
    train_embeddings: bool = True
    seen_pieces_only: bool = False  # write only the training titles' pieces, biased by count

    optimizer: Literal["adam", "adagrad"] = "adam"
    learning_rate: float = 0.05  # the schedule's constant; see `rate_at`
    decoder_rate: float = 1.0  # times the encoder's
    warmup_steps: int = 40_000
    constraint: float = 0.0  # the state constraint's full weight
    constraint_from: int = 100_000
    constraint_until: int = 200_000
    schedule_steps: int = 0  # if given, the schedules of so many steps are fitted to the run

    beams: int = 4  # 1 is greedy decoding
    length_penalty: float = 0.6
    int8: bool = True  # of the exported weights

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(1, "valid_examples", "warmup_steps", "beams")
        self.require_at_least(2, "title_tokens")
        self.require_at_least(3, "source_tokens")
        self.require_at_least(0, "encoder_layers", "dropout", "learning_rate", "decoder_rate")
        self.require_at_least(0, "constraint", "constraint_from", "schedule_steps")
        self.require_at_least(self.constraint_from, "constraint_until")
        if self.dropout >= 1:
            raise SettingError(f"dropout must be below 1, not {self.dropout}")
        if self.constraint and self.decoder == "trans":
            raise SettingError("the state constraint needs a GRU; set decoder=rnn or constraint=0")

    def rate_at(self, step: int, steps: int) -> float:
        """What `learning_rate` is multiplied by: a linear warm-up, then square-root decay."""
        time = self._time(step, steps)
        return min(time / self.warmup_steps, 1) / max(time, self.warmup_steps) ** 0.5

    def constraint_at(self, step: int, steps: int) -> float:
        ramp = max(self.constraint_until - self.constraint_from, 1)
        share = (self._time(step, steps) - self.constraint_from) / ramp
        return self.constraint * min(max(share, 0), 1)

    def _time(self, step: int, steps: int) -> float:
        return (step + 1) * (self.schedule_steps / steps if self.schedule_steps else 1)


def _for_gigaword(paper: BertSettings) -> BertSettings:
    if paper.decoder == "trans":
        return paper
    return replace(paper, optimizer="adagrad", warmup_steps=100_000, clip_norm=20.0)


def _for_a_laptop(paper: BertSettings) -> BertSettings:
    return replace(
        paper,
        minutes=20.0,
        steps=4000,
        schedule_steps=paper.steps,
        validations=8,
        valid_examples=1000,
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        encoder_layers=3,
        source_tokens=64,
        dropout=0.0,
        train_embeddings=False,
        seen_pieces_only=True,
        learning_rate=0.1,
        decoder_rate=2.0 if paper.decoder == "trans" else 6.0,
        clip_norm=1.0,
    )


_TASK = "crosshead.training.bert:BertTask"
_MODELS = {
    "trans": ("TRANS", "a transformer decoder", BertSettings(decoder="trans", steps=500_000)),
    "rnn": ("RNN", "a GRU that sees the CLS state alone", BertSettings()),
    "rnn-sc": ("RNN+SC", "a GRU with the state constraint", BertSettings(constraint=1.0)),
    "rnn-attn": ("RNN+ATTN", "a GRU with Luong's attention", BertSettings(decoder="rnn-attn")),
}

PRESETS: dict[str, Preset] = {}
for _name, (_label, _decoder, _paper) in _MODELS.items():
    PRESETS |= {
        _name: Preset(_TASK, _paper, f"{_label} as published: BERT-base and {_decoder}."),
        f"{_name}-gigaword": Preset(
            _TASK, _for_gigaword(_paper), f"{_label} with the paper's settings for Gigaword."
        ),
        f"{_name}-small": Preset(
            _TASK, _for_a_laptop(_paper), f"{_label} on a small encoder, fitted to --minutes."
        ),
    }
