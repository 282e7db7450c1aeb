import io
import struct

import docx as python_docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from support import word
from support.splicing import kinds_and_texts, texts, with_headings, write_and_read_back
from support.word import W, docx, field_mark, pack, paragraph, parts, run, style, table, unpack

from crosshead import formats
from crosshead.errors import InputError

STYLES = (
    style("Titel", "Title")
    + style("berschrift1", "heading 1", outline=0)
    + style("Beschriftung", "caption")
    + style("Verzeichnis1", "toc 1")
)
PIECES = [
    paragraph("Plain words."),
    paragraph("Own heading", "berschrift1"),
    paragraph("Figure 1", "Beschriftung"),
    paragraph("Deleted mark", properties=f'<w:rPr><w:del w:id="5" {word.AUTHOR}/></w:rPr>'),
    paragraph(field_mark("begin") + run("Entry")) + paragraph(run("More") + field_mark("end")),
    f"<w:sdt><w:sdtPr/><w:sdtContent>{paragraph('In a control') * 2}</w:sdtContent></w:sdt>",
    table(["a", "b"], ["c", "d"]),
    '<w:bookmarkStart w:id="7" w:name="here"/><w:p/><w:bookmarkEnd w:id="7"/>',
    word.ITEM,
    word.PICTURE,
    word.REVIEWED,
]


def read(data):
    return formats.read(data, "report.docx")


def as_word_shows(data):
    return [(p.style.name, p.text) for p in python_docx.Document(io.BytesIO(data)).paragraphs]


def test_blocks_are_what_a_reader_sees():
    front = paragraph("Floods", "Titel") + paragraph("Rivers 3", "Verzeichnis1")
    caption = paragraph("Figure 1", "Beschriftung")
    body = [word.REVIEWED, word.PICTURE, caption, word.ITEM * 2, table(["a", "b"], ["c", "d"])]
    document = read(docx(front, *body, styles=STYLES))
    assert document.title == "Floods"
    assert kinds_and_texts(document) == [
        ("paragraph", "The river rose.\n\nFigure 1"),
        ("list", "An item\nAn item"),
        ("table", "a\tb\nc\td"),
    ]
    assert [document.source[block.start : block.end] for block in document.blocks] == texts(
        document
    )


def test_headings_are_known_by_outline_level_in_any_language():
    styles = (
        style("a1", "Заголовок главы", outline=0)
        + style("a2", "見出し", outline=1)
        + style("a3", "Maison", based_on="a2")
        + style("a4", "Heading lookalike", based_on="a1", outline=9)
        + style("a5", "Loop", based_on="a5")
    )
    body = [paragraph("Words", f"a{number}") for number in range(1, 6)]
    direct = paragraph("Words", properties='<w:outlineLvl w:val="2"/>')
    levels = [block.level for block in read(docx(*body, direct, styles=styles)).blocks]
    assert levels == [1, 2, 2, 0, 0, 3]


@pytest.mark.parametrize("styles", [None, "", style("Heading2", "Not a heading")])
def test_a_missing_heading_style_is_made(styles):
    written = with_headings(read(docx(paragraph("Words"), styles=styles)), {0: "R&D <now>\x00"})
    assert as_word_shows(written)[0] == ("Heading 2", "R&D <now>")
    made = etree.fromstring(unpack(written)["word/styles.xml"])[-1]
    assert made.find(f"{{{W}}}pPr/{{{W}}}outlineLvl").get(f"{{{W}}}val") == "1"


def test_new_headings_take_the_authors_style_and_stay_below_the_title():
    styles = STYLES + style("Kapitel", "Kapitel", outline=0)
    body = [paragraph("Floods", "Titel"), paragraph("One"), paragraph("Own", "Kapitel")]
    original = docx(*body, styles=styles)
    written = with_headings(read(original), {0: "New"}, level=1)
    assert as_word_shows(written)[:2] == [("Title", "Floods"), ("Kapitel", "New")]
    assert unpack(written)["word/styles.xml"] == unpack(original)["word/styles.xml"]


def test_a_file_from_words_own_template_and_a_strict_one():
    template, saved = python_docx.Document(), io.BytesIO()
    template.add_paragraph("Words")
    template.save(saved)
    written = with_headings(read(saved.getvalue()), {0: "New"})
    assert as_word_shows(written) == [("Heading 2", "New"), ("Normal", "Words")]
    strict = parts(paragraph("Words"))
    for part in ("word/document.xml", "word/styles.xml"):
        strict[part] = strict[part].replace(W, "http://purl.oclc.org/ooxml/wordprocessingml/main")
    assert W.encode() not in unpack(write_and_read_back(read(pack(strict)), {0}))["word/styles.xml"]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9), st.sets(st.integers(0, 9)))
def test_taking_the_new_headings_out_gives_the_original(pieces, chosen):
    original = docx(*pieces, styles=STYLES + style("berschrift2", "heading 2", outline=1))
    before, after = unpack(original), unpack(write_and_read_back(read(original), chosen))
    assert list(after) == list(before)
    old, new = (etree.fromstring(files.pop("word/document.xml")) for files in (before, after))
    for heading in new.xpath("//w:p[w:r/w:t='NEW']", namespaces={"w": W}):
        heading.getparent().remove(heading)
    assert etree.tostring(new, method="c14n") == etree.tostring(old, method="c14n")
    assert after == before


def test_with_nothing_to_add_the_bytes_are_the_same():
    original = docx(word.REVIEWED)
    assert with_headings(read(original), {}) == original


def test_an_outside_entity_is_never_expanded(tmp_path):
    (tmp_path / "note.txt").write_text("private")
    files = parts(paragraph("&note;"))
    doctype = f'<!DOCTYPE d [<!ENTITY note SYSTEM "{(tmp_path / "note.txt").as_uri()}">]>'
    files["word/document.xml"] = files["word/document.xml"].replace("\r\n", doctype)
    with pytest.raises(InputError, match="has a DOCTYPE"):
        read(pack(files))


def claiming(size):
    data = bytearray(docx(paragraph("Words")))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512), "protected by a password"),
        (docx(paragraph("Words"))[:900], "no complete zip file"),
        (pack({"mimetype": "text/plain"}), "no main part"),
        (docx("<w:p>"), "not valid XML"),
        (docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "nested too deeply"),
        (claiming(4_000_000_000), "unpacks to more than 512 MB"),
        (claiming(200_000_000), "document.xml unpacks to more than"),
        (claiming(10), "cannot be unpacked"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_one_clear_line(data, message):
    with pytest.raises(InputError, match=message):
        read(data)
