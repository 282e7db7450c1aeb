"""The requests and replies of /api, which also make its OpenAPI description."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from crosshead import formats
from crosshead.outlining.casing import Case
from crosshead.runtime.dividing import Detail
from crosshead.runtime.writer import Space, Style

MAX_TEXTS = 2048
MAX_TEXT_CHARS = 2_000_000
MAX_SUGGESTIONS = 16

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
TextList = Annotated[list[Text], Field(max_length=MAX_TEXTS, fail_fast=True)]


class Strict(BaseModel):
    """A misspelt field or a wrong type is refused rather than guessed at."""

    model_config = ConfigDict(extra="forbid", strict=True)


class OutlineOptions(Strict):
    input_format: Literal[formats.FORMATS] | None = Field(  # type: ignore[valid-type]
        None, alias="from", description="By default, found from the name and the content."
    )
    sections: int | None = Field(None, ge=1, le=100_000, description="How many; overrides detail.")
    detail: Detail = "normal"
    case: Case | None = Field(None, description="By default, that of the existing headings.")


class OutlineText(OutlineOptions):
    text: str


class OutlineUpload(OutlineOptions):
    file: bytes


class SectionReply(BaseModel):
    heading: str
    level: int
    start: int = Field(description="In code points of the decoded source.")
    end: int
    generated: bool
    confidence: float
    start_time: float | None = None
    end_time: float | None = None
    page: int | None = None


class OutlineReply(BaseModel):
    source: str
    title: str
    sections: list[SectionReply]


class Texts(Strict):
    text: Text | None = Field(None, description="One text. Give this or texts.")
    texts: TextList | None = None

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text (a string) or texts (a list of strings)")
        return self

    @property
    def all(self) -> list[str]:
        return [self.text] if self.text is not None else self.texts or []


class TitleRequest(Texts):
    style: Style = "heading"
    max_chars: int | None = Field(None, ge=1, le=10_000)
    n: int | None = Field(
        None, ge=1, le=MAX_SUGGESTIONS, description="Also list up to this many suggestions."
    )


class Suggestion(BaseModel):
    text: str
    confidence: float
    evidence: list[tuple[int, int]] = Field(description="The spans that it was drawn from.")


class TitleReply(BaseModel):
    title: str = Field(description="Empty where there is nothing to name.")
    suggestions: list[Suggestion] | None = None


class TitlesReply(BaseModel):
    titles: list[str]
    suggestions: list[list[Suggestion]] | None = None


class EmbedRequest(Texts):
    space: Space = "topic"


class EmbedReply(BaseModel):
    space: Space
    embeddings: list[list[float]] = Field(description="One unit vector for each text.")


class HealthReply(BaseModel):
    status: Literal["ok"]
    version: str
    model: str = Field(description="A fingerprint, which changes with the weights.")
    max_bytes: int
