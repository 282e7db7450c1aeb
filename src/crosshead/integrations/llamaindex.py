"""A LlamaIndex node parser that cuts where the topic changes."""

from collections.abc import Sequence
from typing import Any

import crosshead
from crosshead import formats
from crosshead.errors import require_extra
from crosshead.integrations import PATH_SEPARATOR
from crosshead.outlining.chunks import MAX_TOKENS
from crosshead.runtime.dividing import Detail

require_extra("llamaindex", "llama_index")

from llama_index.core.node_parser import NodeParser  # noqa: E402
from llama_index.core.node_parser.node_utils import build_nodes_from_splits  # noqa: E402
from llama_index.core.schema import BaseNode, MetadataMode  # noqa: E402
from llama_index.core.utils import get_tqdm_iterable  # noqa: E402


class CrossheadNodeParser(NodeParser):
    """Adds `heading_path` to each node's metadata. Settings are plain, so pipelines can cache."""

    max_tokens: int = MAX_TOKENS
    tokenizer: str | None = None
    model_folder: str | None = None
    detail: Detail = "normal"
    format: str | None = None

    @classmethod
    def class_name(cls) -> str:
        return "CrossheadNodeParser"

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        model = crosshead.load(self.model_folder)
        parsed = []
        for node in get_tqdm_iterable(nodes, show_progress, "Outlining"):
            document = formats.read_text(node.get_content(MetadataMode.NONE), self.format)
            outline = model.outline(document, detail=self.detail)
            chunks = outline.chunks(self.max_tokens, self.tokenizer)
            parts = build_nodes_from_splits([c.text for c in chunks], node, id_func=self.id_func)
            for part, chunk in zip(parts, chunks, strict=True):
                part.start_char_idx, part.end_char_idx = chunk.start, chunk.end
                if self.include_metadata:
                    part.metadata["heading_path"] = PATH_SEPARATOR.join(chunk.headings)
            parsed += parts
        return parsed

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], *rest: Any) -> list[BaseNode]:
        """Keep the exact offsets: the base class searches for the text, which may stand twice."""
        offsets = [(node.start_char_idx, node.end_char_idx) for node in nodes]
        nodes = super()._postprocess_parsed_nodes(nodes, *rest)
        for node, (start, end) in zip(nodes, offsets, strict=True):
            node.start_char_idx, node.end_char_idx = start, end
        return nodes
