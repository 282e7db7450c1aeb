"""A LangChain text splitter that cuts where the topic changes."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import crosshead
from crosshead import formats
from crosshead.document import Chunk
from crosshead.errors import require_extra
from crosshead.integrations import PATH_SEPARATOR
from crosshead.outlining.chunks import MAX_TOKENS
from crosshead.outlining.tokens import TokenizerChoice
from crosshead.runtime.dividing import Detail

require_extra("langchain", "langchain_text_splitters")

from langchain_core.documents import Document  # noqa: E402
from langchain_text_splitters import TextSplitter  # noqa: E402

if TYPE_CHECKING:
    from crosshead.model import Model


class CrossheadTextSplitter(TextSplitter):
    """Adds `heading_path`, `start_index` and `end_index` to each document's metadata."""

    def __init__(
        self,
        max_tokens: int = MAX_TOKENS,
        tokenizer: TokenizerChoice = None,
        *,
        model: Model | None = None,
        detail: Detail = "normal",
        format: str | None = None,
    ) -> None:
        super().__init__(chunk_size=max_tokens, chunk_overlap=0)
        self._model = model or crosshead.load()
        self._tokenizer, self._detail, self._format = tokenizer, detail, format

    def split_text(self, text: str) -> list[str]:
        return [chunk.text for chunk in self._chunks(text)]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        return [
            Document(
                chunk.text,
                metadata={
                    **copy.deepcopy(metadata),
                    "heading_path": PATH_SEPARATOR.join(chunk.headings),
                    "start_index": chunk.start,
                    "end_index": chunk.end,
                },
            )
            for text, metadata in zip(texts, metadatas or [{}] * len(texts), strict=True)
            for chunk in self._chunks(text)
        ]

    def _chunks(self, text: str) -> list[Chunk]:
        outline = self._model.outline(formats.read_text(text, self._format), detail=self._detail)
        return outline.chunks(self._chunk_size, self._tokenizer)
