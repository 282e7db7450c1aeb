import io
import textwrap
import zlib

import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from support.pdfs import pdf
from support.splicing import kinds_and_texts, texts
from support.word import GIF

from crosshead import formats
from crosshead.errors import InputError
from crosshead.formats.pdf.lines import MAX_STREAM_BYTES


def read(data):
    return formats.read(data, "paper.pdf")


def prose(subject, sentences=4):
    return " ".join(
        f"The {subject} was seen on day {day} by the river." for day in range(sentences)
    )


def lines(text):
    return textwrap.wrap(text, 70)


@pytest.mark.parametrize("foot", ["{}", "- {} -", "Page {} of 3", "Draft, sheet {}"])
def test_running_heads_go_and_blocks_know_their_page(foot):
    paragraphs = [prose(subject) for subject in ("otter", "heron", "beaver")]
    document = read(pdf(*map(lines, paragraphs), head="River notes", foot=foot))
    assert [(block.page, block.text) for block in document.blocks] == list(enumerate(paragraphs, 1))
    assert [document.source[block.start : block.end] for block in document.blocks] == paragraphs


@pytest.mark.parametrize("leading", [12, 24])
def test_paragraphs_are_parted_by_a_gap_or_an_indent(leading):
    one, two, three = prose("otter"), prose("heron"), prose("beaver")
    page = [*lines(one), "", *lines(two), *lines(f"    {three}")]
    assert texts(read(pdf(page, leading=leading))) == [one, two, three]


def test_hyphens_go_unless_they_are_the_words_own():
    page = [
        "The long-term plan for the river gives all the infor-",
        "mation that anyone could want about the long-",
        "term health of the otters that live along the Anglo-",
        "Scottish border, where they have been photo-",
    ]
    document = read(pdf(page, ["graphed since 1990."], head="River notes", foot="{}"))
    assert texts(document) == [
        "The long-term plan for the river gives all the information that anyone could want about "
        "the long-term health of the otters that live along the Anglo-Scottish border, where they "
        "have been photographed since 1990."
    ]


def test_a_paragraph_that_runs_far_into_the_next_page_is_parted_at_a_sentence():
    text = lines(prose("otter", 30))
    first, second = read(pdf(text[:7], text[7:])).blocks
    assert (first.page, second.page, second.text[:9]) == (1, 2, "The otter")
    assert f"{first.text} {second.text}" == " ".join(text)


def test_larger_and_bolder_lines_are_headings():
    title, part = ("River notes", "Helvetica", 18), ("Otters", "Helvetica-Bold", 10)
    document = read(pdf([title, "", part, *lines(prose("otter")), "", "- fish", "- frogs"]))
    assert kinds_and_texts(document) == [
        ("heading", "River notes"),
        ("heading", "Otters"),
        ("paragraph", prose("otter")),
        ("list", "- fish\n- frogs"),
    ]
    assert (document.title, [b.level for b in document.blocks]) == ("River notes", [1, 2, 0, 0])


def scan(*typed_pages):
    output = io.BytesIO()
    canvas = Canvas(output)
    for text in typed_pages:
        canvas.drawString(72, 700, text)
        canvas.showPage()
    canvas.drawImage(ImageReader(io.BytesIO(GIF)), 0, 0, 595, 842)
    canvas.save()
    return output.getvalue()


def test_a_scanned_page_among_typed_ones_gets_a_notice(caplog):
    assert texts(read(scan("Typed words."))) == ["Typed words."]
    assert "1 of 2 pages have pictures but no text, from page 2" in caplog.text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (scan(), "has no text layer"),
        (pdf(["Words"], encrypt="secret"), "protected by a password"),
        (pdf(["Words"])[:300], "is damaged"),
        (b"", "is damaged"),
    ],
    ids=range(4),
)
def test_a_bad_file_gets_one_clear_line(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_a_stream_that_unpacks_past_the_limit_is_refused():
    packer = zlib.compressobj(1)
    pieces = (packer.compress(bytes(10**6)) for _ in range(MAX_STREAM_BYTES // 10**6 + 2))
    stream = b"".join(pieces) + packer.flush()
    with pytest.raises(InputError, match="unpacks to more than"):
        read(b"%PDF-1.4\n1 0 obj <</Filter/FlateDecode>> stream\n" + stream)
