"""The bundled model, and teaching it a house style."""

from dataclasses import dataclass
from typing import Literal

from crosshead.training.settings import Preset, SettingError, Settings


@dataclass(frozen=True)
class CopyingSettings(Settings):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"  # a BERT, by hub name or folder
    heads: tuple[Literal["titles", "boundaries"], ...] = ("titles", "boundaries")
    # "auto" takes a source of pairs with long titles for headlines.
    style: Literal["auto", "heading", "headline"] = "auto"
    reader_layers: int = 2  # the encoder's top layers, of which the title head trains copies
    vocabulary: int = 4000  # words; with --from, how many may be added
    learning_rate: float = 1.2e-3  # of the new layers
    reader_rate: float = 0.25  # the pretrained layers' share of it
    cool_down: float = 0.7  # the share of the run over which the rate falls to nothing
    caption_share: float = 0.08  # of the texts, shown without capitals or punctuation
    short_share: float = 0.0  # of the batches, read at half their length and about half the cost
    verdicts: str = ""  # a file of the headings that an editor would give the training texts
    judged_share: float = 0.4  # of the steps, where there are verdicts
    role_weight: float = 0.3
    boundary_rows: int = 4  # of 128 sentences, a step
    skip_ids: tuple[str, ...] = ()  # leave out the records whose id begins with one of these
    valid_size: int = 400  # titles from each source

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(1, "reader_layers", "boundary_rows", "valid_size")
        self.require_at_least(0, "vocabulary", "short_share", "cool_down", "judged_share")
        self.require_at_least(0, "learning_rate", "reader_rate", "caption_share", "role_weight")
        if not self.heads:
            raise SettingError("heads must name titles, boundaries or both")


PRESETS = {
    "bundled": Preset(
        "crosshead.training.bundled.task:BundledTask",
        CopyingSettings(steps=10_000, batch_size=64, clip_norm=1.0),
        "Boundary, title and role heads over a frozen sentence encoder.",
    ),
    "finetune": Preset(
        "crosshead.training.bundled.task:FinetuneTask",
        CopyingSettings(
            minutes=5,
            clip_norm=1.0,
            batch_size=16,
            validations=1,  # a few documents are too noisy a guide to choose among many
            validate_first=True,
            heads=("titles",),
            style="heading",
            learning_rate=3e-4,
            caption_share=0.0,
            role_weight=0.0,
        ),
        "The bundled model's titles, taught a house style. Boundaries and vectors stay the same.",
        from_bundled=True,
    ),
}
