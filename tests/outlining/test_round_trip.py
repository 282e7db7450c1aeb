"""The two promises about a user's file, with the bundled model."""

import re
import textwrap

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.typed import PARAGRAPHS, added_lines, markdown_texts

from crosshead import formats

NAMES = st.sampled_from(["a.md", "a.txt"])
DETAILS = st.sampled_from(["low", "normal", "high"])
LAYOUTS = [
    lambda text: text,
    lambda text: textwrap.fill(text, 70, break_on_hyphens=False),
    lambda text: text.replace(". ", ".\r\n"),
    lambda text: re.sub(r"[.,]", "", text.lower()),
]


@settings(max_examples=25, deadline=None)
@given(markdown_texts(), NAMES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), DETAILS)
def test_only_headings_are_added_and_only_once(model, text, name, encoding, detail):
    document = formats.read(text.encode(encoding), name)
    assume(not any(block.divisible for block in document.blocks))
    once = model.outline(document, detail=detail).to_bytes()
    assert once.startswith("".encode(encoding))
    added = [line for line in added_lines(text, once.decode(encoding)) if line.strip()]
    assert all(re.match(r"#{1,6} \S", line) for line in added)
    assert model.outline(formats.read(once, name), detail=detail).to_bytes() == once


@settings(max_examples=12, deadline=None)
@given(st.permutations(PARAGRAPHS), st.sampled_from(LAYOUTS), NAMES, DETAILS)
def test_a_wall_keeps_its_words_and_is_divided_only_once(model, paragraphs, layout, name, detail):
    text = layout(" ".join(paragraphs))
    once = model.outline(formats.read(text.encode(), name), detail=detail).to_bytes()
    assert once.startswith(b"## ")
    assert re.sub(r"(?m)^#+ .*", "", once.decode()).split() == text.split()
    assert model.outline(formats.read(once, name), detail=detail).to_bytes() == once
