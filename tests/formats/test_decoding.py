import codecs
import dataclasses
import random

import pytest
from support.typed import ESSAY, cut_at

from crosshead import formats
from crosshead.errors import InputError
from crosshead.formats.decoding import MAX_TEXT_BYTES, decode

WESTERN = ESSAY + "\nThe café’s “naïve” owner paid £5 – twice.\n"
RUSSIAN = "Пчелиная семья состоит из матки, трутней и рабочих пчёл. Они собирают нектар.\n" * 5
JAPANESE = "ミツバチの群れは、一匹の女王蜂と多くの働き蜂から成り立っています。\n" * 8


@pytest.mark.parametrize(
    ("text", "encoding", "bom"),
    [
        (WESTERN, "utf-8", b""),
        (WESTERN, "utf-8", codecs.BOM_UTF8),
        (WESTERN, "utf-16-le", codecs.BOM_UTF16_LE),
        (WESTERN, "utf-16-be", codecs.BOM_UTF16_BE),
        (WESTERN, "utf-16-le", b""),
        (WESTERN, "utf-16-be", b""),
        (WESTERN, "utf-32-le", codecs.BOM_UTF32_LE),
        (WESTERN, "cp1252", b""),
        (WESTERN, "mac-roman", b""),
        ("Un café.\n", "latin-1", b""),
        (RUSSIAN, "cp1251", b""),
        (JAPANESE, "shift_jis", b""),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_a_file_is_read_and_written_in_its_own_encoding(text, encoding, bom):
    document = formats.read(bom + text.encode(encoding), "a.md")
    assert document.source == text
    assert cut_at(document, [0]).to_bytes() == bom + f"## New 0\n\n{text}".encode(encoding)


def test_a_character_with_two_spellings_keeps_the_one_in_the_file():
    data = JAPANESE.encode("cp932") + b"\x87\x90\n"
    assert data.decode("cp932").encode("cp932") != data
    document = dataclasses.replace(
        formats.read_text(data.decode("cp932")), encoding="cp932", original=data
    )
    assert cut_at(document, [0]).to_bytes() == b"## New 0\n\n" + data


def test_a_heading_that_the_encoding_lacks_is_written_as_a_reference():
    document = formats.read(WESTERN.encode("cp1252"), "a.txt")
    written = cut_at(document, [0], "Łódź").to_bytes()
    assert written.startswith(b"## &#321;\xf3d&#378;\n")
    assert formats.read(written, "a.txt").blocks[0].text == "Łódź"


@pytest.mark.parametrize(
    ("data", "declared", "text"),
    [
        (b"\xb3\xf3d\xbc", "ISO-8859-2", "łódź"),
        (b"\x93a\x94", "latin1", "“a”"),
        ("café".encode(), "iso-8859-1", "café"),
        (b"caf\xe9 au lait", "utf-8", "café au lait"),
        (b"even", "utf-16", "even"),
        (b"text", "no-such-thing", "text"),
        (b"text", "hex", "text"),
    ],
)
def test_a_declared_encoding_holds_unless_the_bytes_disagree(data, declared, text):
    assert decode(data, "a", declared).text == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.txt: is a binary file"),
        (random.Random(0).randbytes(4000).replace(b"\0", b""), "a.txt: is a binary file"),
        ("é è à\nü ".encode() + b"\xff", "a.txt, line 2: cannot be decoded: byte 0xFF"),
        (codecs.BOM_UTF16_LE + b"a\0\n\0b", "a.txt, line 2: cannot be decoded"),
        (b"one\ntwo\0 three", "a.txt, line 2: holds a NUL byte"),
    ],
    ids=["picture", "noise", "damaged", "cut off", "stray NUL"],
)
def test_what_is_not_text_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        formats.read(data, "a.txt")


def test_text_over_the_limit_is_refused():
    with pytest.raises(InputError, match="limit of 64 MB"):
        decode(bytes(MAX_TEXT_BYTES + 1), "a.txt")
