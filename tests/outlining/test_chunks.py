from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.typed import BEES, CONSTRUCTS, ESSAY, PARAGRAPHS, WALL, cut_at, markdown_texts
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from crosshead import formats
from crosshead.errors import CrossheadError, InputError
from crosshead.outlining.result import authors_outline


def chunks_of(text, *arguments, format="markdown"):
    return authors_outline(formats.read_text(text, format)).chunks(*arguments)


def word_tokenizer():
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "[CLS]": 1}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", None, [("[CLS]", 1)])
    return tokenizer


COUNTERS = [len, lambda text: len(text.split()), lambda text: len(text) ** 2 // 200]


@given(markdown_texts(), st.integers(1, 300), st.sampled_from(COUNTERS))
def test_chunks_keep_to_the_limit_and_hold_the_text_once(text, limit, count):
    chunks = chunks_of(text, limit, count)
    assert all(count(chunk.text) <= limit for chunk in chunks)
    assert all(chunk.text == text[chunk.start : chunk.end] for chunk in chunks)
    assert all(one.end <= other.start for one, other in pairwise(chunks))
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(text.split())


def test_each_chunk_has_its_path_of_headings():
    text = "Lead.\n\n# A\n\none\n\n### B\n\ntwo\n\n## C\n\nthree\n\n# D\n\nfour\n"
    chunks = chunks_of(text, 100, "words")
    assert [chunk.headings for chunk in chunks] == [(), ("A",), ("A", "B"), ("A", "C"), ("D",)]
    assert "".join(chunk.text for chunk in chunks) == text


def test_a_generated_heading_is_in_the_path_and_not_in_the_text():
    cut = ESSAY.index(PARAGRAPHS[2])
    chunks = cut_at(formats.read_text(ESSAY), [0, cut]).chunks(1000, "words")
    assert [(c.headings, c.text) for c in chunks] == [
        (("New 0",), ESSAY[:cut]),
        (("New 1",), ESSAY[cut:]),
    ]


@pytest.mark.parametrize("name", ["fence", "table", "list with code"])
def test_code_or_a_table_that_fits_is_never_split(name):
    whole = CONSTRUCTS[name]
    if name == "list with code":
        whole = whole[whole.index("   ```") : whole.rindex("\n")]
    text = f"{BEES[0]}\n\n{CONSTRUCTS[name]}\n\n{BEES[1]}"
    for limit in range(len(whole), len(whole) + 60, 3):
        assert any(whole in chunk.text for chunk in chunks_of(text, limit, "characters"))


def test_long_code_is_split_between_lines_and_prose_between_sentences():
    code = chunks_of("```\n" + "total = total + 1\n" * 30 + "```\n", 12, "words")
    prose = chunks_of(WALL, 40, "words")
    assert min(len(code), len(prose)) > 5
    assert all(chunk.text.endswith("\n") for chunk in code)
    assert all(chunk.text.rstrip().endswith(".") for chunk in prose)


def test_a_named_tokenizer_counts_in_full_though_it_was_saved_truncating(tmp_path):
    truncating = word_tokenizer()
    truncating.enable_truncation(8)
    truncating.enable_padding(length=8)
    truncating.save(str(tmp_path / "tokenizer.json"))
    for choice in (tmp_path, str(tmp_path / "tokenizer.json"), truncating):
        counts = [len(word_tokenizer().encode(c.text)) for c in chunks_of(WALL, 50, choice)]
        assert 40 < max(counts) <= 50
    assert truncating.truncation["max_length"] == 8


def test_a_wrong_tokenizer_or_limit_is_explained(tmp_path):
    with pytest.raises(InputError, match="is not a tokenizer"):
        chunks_of(WALL, 50, tmp_path / "none.json")
    with pytest.raises(CrossheadError, match="too small"):
        chunks_of(WALL, 1, word_tokenizer())


def test_chunks_of_a_page_hold_what_a_reader_sees():
    body = "".join(f"<p>{p.replace('queen', '<b>queen</b>')}</p>" for p in PARAGRAPHS)
    page = f"<html><script>var hidden;</script><body>{body}</body></html>"
    chunks = chunks_of(page, 25, "words", format="html")
    assert " ".join(chunk.text for chunk in chunks).split() == WALL.split()
    assert all(one.end == other.start for one, other in pairwise(chunks))
    for chunk in chunks[1:]:
        assert page[chunk.start :].removeprefix("<p>").startswith(chunk.text.split()[0])
