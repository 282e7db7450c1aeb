"""Word vectors for a vocabulary: from a GloVe or word2vec file, or from an encoder's table."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from crosshead.errors import InputError
from crosshead.formats.streams import Stream, open_stream

MAX_WIDTH = 4096
_MAX_WORD_BYTES = 10_000
_HEADER = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,9})[ \t]*(?:\r\n?|\n)")  # word2vec's rows and width
_FILE_NAME = re.compile(r"\.(txt|vec|bin|gz|bz2|xz|zip)$", re.IGNORECASE)
_FORM = "each line of a GloVe or word2vec file is a word and its numbers, with spaces between"

Rows = Iterator[tuple[str, np.ndarray]]


def load_vectors(source: str, words: Sequence[str], width: int) -> np.ndarray:
    """A row for each word, of zeros where there is none. `width` limits an encoder's rows alone."""
    path = Path(source).expanduser()
    if path.is_file() or (_FILE_NAME.search(source) and not path.is_dir()):
        vectors = read_vectors(path, words)
    else:
        vectors = _encoder_vectors(source, words, width)
    found = int(vectors.any(1).sum())
    if not found:
        raise InputError(source, "has none of the data's words; give vectors of its language")
    message = "%s: has vectors of width %d for %d of the %d words"
    logging.getLogger("crosshead").info(message, source, vectors.shape[1], found, len(words))
    return vectors


def read_vectors(path: Path, words: Sequence[str]) -> np.ndarray:
    """Streams the file. A word takes its own row, or else the first that differs only in case."""
    wanted = set(words)
    found: dict[str, np.ndarray] = {}
    width = 0
    with open_stream(path) as stream:
        if stream.head.startswith(b"PK\x03\x04"):
            raise InputError(path, "is a zip archive; unpack it and name one of its files")
        header = _HEADER.match(stream.opening)
        if header and not 0 < int(header[2]) <= MAX_WIDTH:
            raise InputError(path, f"gives a width of {header[2]}; the limit is {MAX_WIDTH}", 1)
        binary = header and _is_binary(stream, header)
        rows = _binary_rows(stream, header) if header and binary else _text_rows(stream, header)
        for word, vector in rows:
            width = len(vector)
            if word in wanted or (word.lower() in wanted and word.lower() not in found):
                if not np.isfinite(vector).all():
                    raise InputError(path, f"the vector of {word!r} is not finite; remove it")
                found[word.lower()] = vector
    if not width:
        raise InputError(path, f"has no vectors; {_FORM}")
    return np.array([found.get(word, np.zeros(width)) for word in words], np.float32)


def _is_binary(stream: Stream, header: re.Match[str]) -> bool:
    """Numbers in text are printable, and raw floats soon are not."""
    numbers = stream.opening[header.end() :].lstrip().partition(" ")[2]
    if re.match(r"[-+.\deE \t]{3,}(\r|\n|$)", numbers):
        return False
    return bool(re.search(r"[\x00-\x08\x0e-\x1f\ufffd]", stream.opening))


def _text_rows(stream: Stream, header: re.Match[str] | None) -> Rows:
    width, count = int(header[2]) if header else 0, 0
    lines = ((number, line) for number, line in enumerate(stream.lines(), 1) if line.strip())
    if header:
        next(lines)
    for number, line in lines:
        fields = [field for field in line.strip("\r\n").replace("\t", " ").split(" ") if field]
        width = width or len(fields) - 1
        if not 0 < width <= MAX_WIDTH:
            raise InputError(stream.name, f"has not 1 to {MAX_WIDTH} numbers; {_FORM}", number)
        # The word itself may hold spaces, as in GloVe's largest file.
        word, numbers = fields[:-width], fields[-width:]
        if not word or (len(word) > 1 and re.fullmatch(r"-?\d+\.\d+", word[-1])):
            cause = f"has {len(fields) - 1} numbers, not {width}; {_FORM}"
            raise InputError(stream.name, cause, number)
        try:
            vector = np.array(numbers, np.float32)
        except ValueError as error:
            raise InputError(stream.name, f"{str(error)[:80]}; {_FORM}", number) from None
        count += 1
        yield " ".join(word), vector
    if header and count < int(header[1]):
        raise _cut_off(stream, count, int(header[1]))


def _binary_rows(stream: Stream, header: re.Match[str]) -> Rows:
    rows, size = int(header[1]), 4 * int(header[2])
    stream.read(header.end())
    data, start = b"", 0
    for count in range(rows):
        if len(data) - start < size + _MAX_WORD_BYTES:
            data, start = data[start:] + stream.read(1 << 20), 0
        space = data.find(b" ", start, start + _MAX_WORD_BYTES)
        if space < 0 or space + size >= len(data):
            raise _cut_off(stream, count, rows)
        word = data[start:space].strip().decode(errors="replace")
        start = space + 1 + size
        yield word, np.frombuffer(data[space + 1 : start], "<f4")


def _cut_off(stream: Stream, count: int, rows: int) -> InputError:
    cause = f"ends after {count:,} of its {rows:,} vectors; copy or download it again"
    return InputError(stream.name, cause)


def _encoder_vectors(name: str, words: Sequence[str], width: int) -> np.ndarray:
    """The mean of each word's pieces, on the `width` axes along which the words differ most."""
    from transformers import AutoModel

    from crosshead.networks.hub import load_pretrained

    tokenizer, encoder = load_pretrained(name, AutoModel)
    table = encoder.get_input_embeddings().weight.detach().numpy()
    vectors = np.zeros((len(words), table.shape[1]), np.float32)
    for row, pieces in enumerate(tokenizer(list(words), add_special_tokens=False)["input_ids"]):
        if known := [piece for piece in pieces if piece != tokenizer.unk_token_id]:
            vectors[row] = table[known].mean(0)
    if table.shape[1] <= width:
        return vectors
    _, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
    return (vectors @ axes[:, ::-1][:, :width]).astype(np.float32)
