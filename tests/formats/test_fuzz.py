"""Damaged files are read or refused, and nothing else. FUZZ_ROUNDS=20000 makes a long run."""

import os
import random

import pytest
from support import word
from support.pdfs import pdf
from support.splicing import assert_well_formed, with_headings

from crosshead import formats
from crosshead.errors import InputError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
BODY = word.REVIEWED + word.ITEM + word.table(["a", "b"]) + word.paragraph("Own", "H")
PARTS = word.parts(BODY, word.style("H", "heading 1", outline=0))
SAMPLES = {
    "srt": b"1\r\n00:00:01,000 --> 00:00:04,000\r\n<i>ADA: One</i>\r\n\r\n"
    b"2\r\n25:00:04,000 --> 25:00:09,000\r\n{\\an8}ADA: One two &amp;\r\n",
    "vtt": b"WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:04.000 line:0\n<v Ada>One\n\n"
    b"00:03.000 --> 00:05.000\nOne\ntwo<00:00:04.000><c> three</c>\n",
    "whisper": b'{"segments": [{"start": 0, "end": 1e1, "text": "One \\u00e9"},'
    b'{"timestamp": [2, null], "text": "Two"}, {"offsets": {"from": 1, "to": 2}, "text": "x"}]}',
    "transcript": b"Talk\n[00:01] Ada: One\n[00:09 - 00:12] Two\nAda (1:00:00): Three\nBen  2:00\n",
    "html": b"<meta charset=latin1><title>T</title><main><h1>A</h1><p id='a'>One &#233;<b>two<ul>"
    b"<li>x</ul><!-- c --><script>a<b</script><table><tr><td>y<br></table><svg/>Loose<br><br>z",
    "wikitext": b"{{Box|a={{b}}\n}}\n'''One''' [[a|b]]<ref>c</ref>\n\n== H ==\n{|\n|-\n| a || b\n|}"
    b"\n<!-- c -->\n* item\n code\n<pre>x</pre>\n\n{{col-begin}}\nTwo.\n{{col-end}}\n",
    "docx": word.pack(PARTS),
    "pdf": pdf(
        ["One long hyphen-", "ated line.", "", "- a"], ["Two"], foot="{}", pageCompression=0
    ),
}


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at, other, size = *chance.choices(range(len(data) + 1), k=2), chance.randint(1, 12)
        data[at : at + chance.choice([0, 1, size])] = chance.choice(
            [b"", chance.randbytes(1), data[other : other + 1], data[other : other + size]]
        )
    return bytes(data)


def damaged_inside(chance):
    part = chance.choice(sorted(name for name in PARTS if not name.endswith(".gif")))
    return word.pack(PARTS | {part: damaged(PARTS[part].encode(), chance)})


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_file_is_read_or_refused(format):
    chance, readable = random.Random(format), 0
    for round_ in range(ROUNDS):
        inside = format == "docx" and round_ % 2
        data = damaged_inside(chance) if inside else damaged(SAMPLES[format], chance)
        try:
            document = formats.read(data, "file", format)
            assert_well_formed(document)
            if format in formats.WRITTEN_BACK and document.blocks:
                assert with_headings(document, {len(document.blocks) - 1: "New"}) != data
            readable += 1
        except InputError as error:
            assert "\n" not in str(error)
    assert readable
