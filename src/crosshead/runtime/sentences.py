"""Sentences by their punctuation."""

import sentencex

_BLOCK = 5000  # characters at once; the splitter slows down on longer texts
_SAME_LENGTH = str.maketrans("\r\n\t", "   ")  # wrapped lines are not sentences


def split_sentences(text: str) -> list[int]:
    """The offset of each sentence's first character; 0 comes first."""
    text = text.translate(_SAME_LENGTH).encode(errors="replace").decode()
    starts, offset = [0], 0
    while offset < len(text):
        spans = sentencex.get_sentence_boundaries("en", text[offset : offset + _BLOCK])
        places = (offset + span["end_index"] - len(span["text"].lstrip()) for span in spans[1:])
        inner = [p for p in places if p < len(text) and text[p - 1] == " " and text[p] != " "]
        starts += inner
        # The last sentence may go on in the next block.
        offset = inner[-1] if inner and offset + _BLOCK < len(text) else offset + _BLOCK
    return starts
