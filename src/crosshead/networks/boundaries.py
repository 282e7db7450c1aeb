"""The boundary head, and the tagger that finds sentences in text without punctuation."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CUE_WIDTH = 48
_OPENING = 4  # a sentence's first pieces, where words such as "However" stand
_WIDTH = 192


class BoundaryScorer(nn.Module):
    """Scores the gap before each sentence, reading the whole text in both directions."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.detect = nn.Linear(CUE_WIDTH, 2 * CUE_WIDTH)
        self.words = nn.Linear((_OPENING + 3) * CUE_WIDTH, _WIDTH)
        self.features = nn.Linear(features, _WIDTH)
        self.norm = nn.LayerNorm(_WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH // 2, 2, batch_first=True, bidirectional=True)
        self.gap = nn.Linear(3 * _WIDTH, _WIDTH)
        self.score = nn.Linear(_WIDTH, 1)
        nn.init.constant_(self.score.bias, -2)

    def forward(self, cues: Tensor, features: Tensor) -> Tensor:
        # cues [batch, sentences, pieces, CUE_WIDTH], 0 for padding
        strongest = self.detect(cues).max(2).values
        words = torch.cat([cues[:, :, :_OPENING].flatten(2), cues.sum(2) / 6, strongest], dim=2)
        words = functional.dropout(words, 0.15, self.training)
        sentences = self.norm(functional.gelu(self.words(words) + self.features(features)))
        states, _ = self.lstm(sentences.float())
        before = functional.pad(states[:, :-1], (0, 0, 1, 0))
        gaps = self.gap(torch.cat([before, states, sentences], dim=2))
        return self.score(functional.gelu(gaps))[:, :, 0].float()


class SentenceTagger(nn.Module):
    """Scores each word as the first of a sentence."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Conv1d(CUE_WIDTH, 96, 5, padding=2)
        self.far = nn.Conv1d(96, 96, 5, padding=4, dilation=2)
        self.score = nn.Linear(96, 1)

    def forward(self, cues: Tensor) -> Tensor:
        near = self.near(cues.transpose(1, 2)).relu()  # cues [batch, words, CUE_WIDTH]
        return self.score((near + self.far(near).relu()).transpose(1, 2))[:, :, 0].float()


class BoundaryNetwork(nn.Module):
    def __init__(self, embeddings: Tensor, features: int) -> None:
        super().__init__()
        # Starts from the encoder's main components, so that rare words begin near their kin.
        centred = embeddings - embeddings.mean(0)
        axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -CUE_WIDTH:]
        cues = functional.pad(centred @ axes, (0, CUE_WIDTH - axes.shape[1]))
        self.cues = nn.Parameter(cues / cues.std() / 8)
        self.scorer, self.tagger = BoundaryScorer(features), SentenceTagger()

    def table(self) -> Tensor:
        """Kept small and scaled here, so that it learns fast at the other layers' rate."""
        return functional.pad(self.cues[1:] * 4, (0, 0, 1, 0))

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        table = self.table()
        scores = self.scorer(functional.embedding(batch["ids"], table, 0), batch["measures"])
        counted = batch["counted"]
        misses = functional.binary_cross_entropy_with_logits(
            scores, batch["cuts"], reduction="none"
        )
        boundary = (misses * counted).sum() / counted.sum().clamp(min=1)
        tags = self.tagger(functional.embedding(batch["words"], table, 0))
        sentence = functional.binary_cross_entropy_with_logits(tags, batch["starts"])
        return {"loss": boundary + 0.3 * sentence, "boundary": boundary, "sentence": sentence}
