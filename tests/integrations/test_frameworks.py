import pytest
from support.typed import BEES, ESSAY

# The same paragraph twice, so that searching for a chunk's text would find the wrong one.
TEXT = f"# Notes\n\n## Bees\n\n{BEES[0]}\n\n{BEES[0]}\n\n## Other\n\n{ESSAY}"


@pytest.fixture
def expected(model):
    chunks = model.outline(TEXT).chunks(50, "words")
    assert chunks[1].headings[:2] == ("Notes", "Bees")
    return [(c.text, " > ".join(c.headings), c.start, c.end, "notes.md") for c in chunks]


def test_langchain_documents_are_the_chunks(model, expected):
    pytest.importorskip("langchain_text_splitters")
    from langchain_core.documents import Document

    from crosshead.integrations.langchain import CrossheadTextSplitter

    splitter = CrossheadTextSplitter(50, "words", model=model)
    parts = splitter.transform_documents([Document(TEXT, metadata={"source": "notes.md"})])
    keys = ("heading_path", "start_index", "end_index", "source")
    assert [(part.page_content, *map(part.metadata.get, keys)) for part in parts] == expected
    assert "".join(splitter.split_text(TEXT)) == TEXT


def test_llamaindex_nodes_are_the_chunks(expected):
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document
    from llama_index.core.ingestion import IngestionPipeline

    from crosshead.integrations.llamaindex import CrossheadNodeParser

    source = Document(text=TEXT, metadata={"source": "notes.md"})
    parser = CrossheadNodeParser(max_tokens=50, tokenizer="words")
    nodes = IngestionPipeline(transformations=[parser]).run(documents=[source])
    assert expected == [
        (n.text, n.metadata["heading_path"], n.start_char_idx, n.end_char_idx, n.metadata["source"])
        for n in nodes
    ]
    assert {node.ref_doc_id for node in nodes} == {source.doc_id}
    assert nodes[0].next_node.node_id == nodes[1].node_id
