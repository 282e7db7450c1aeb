import base64
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import word
from support.pdfs import pdf
from support.serving import PARAGRAPHS, captions, packed

from crosshead import formats
from crosshead.web.rows import MAX_ROWS

FEW = PARAGRAPHS[:3]
PLAIN = "\n\n".join(FEW) + "\n"
WRITTEN_BACK = {
    "notes.txt": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "wall.txt": "😀 " + " ".join(FEW),
    "guide.md": f"---\na: b\n---\n{FEW[0]}\n\n## Own\n\n{FEW[1]}\n\n- one\n- two\n\n{FEW[2]}\n",
    "page.html": "<!doctype html><main>" + "".join(f"<p>{text}</p>" for text in FEW),
    "article.wiki": PLAIN,
    "report.docx": word.docx(*map(word.paragraph, FEW)),
}


def export(server, file, headings, format="same"):
    sections = [{"start": start, "heading": heading} for start, heading in headings.items()]
    reply = server.post("/editor/export", {"file": file, "sections": sections, "format": format})
    return base64.b64decode(reply.json["data"])


def words_of(blocks):
    return " ".join(block.text for block in blocks if block.kind != "heading").split()


@pytest.mark.parametrize("name", WRITTEN_BACK)
def test_a_heading_can_go_wherever_the_page_offers_one(server, name):
    file = packed(name, WRITTEN_BACK[name])
    original = formats.read(base64.b64decode(file["data"]), name)
    layout = server.post("/editor/open", {"file": file}).json
    places = [piece["start"] for piece in layout["pieces"] if piece["cut"]]
    assert layout["download_name"] == name
    assert set().union(*layout["plans"]) <= set(places)
    assert len(layout["plans"]) > 1

    @settings(max_examples=3)
    @given(st.sets(st.sampled_from([0, *places]), min_size=1))
    def check(starts):
        headings = {start: f"<b>At</b>\n{start} &\0 on" for start in sorted(starts)}
        written = formats.read(export(server, file, {0: ""} | headings), name)
        found = [b.text for b in written.blocks if b.kind == "heading" and b.text != "Own"]
        assert found == [f"<b>At</b> {start} & on" for start in headings]
        assert words_of(written.blocks) == words_of(original.blocks)

    check()


def test_the_pieces_of_a_wall_are_its_sentences_and_lose_nothing(server):
    wall = " ".join(PARAGRAPHS[2:4])
    pieces = server.post("/editor/open", {"file": packed("a.txt", wall)}).json["pieces"]
    assert " ".join(piece["text"] for piece in pieces) == wall
    assert {piece["start"] for piece in pieces} >= {m.end() for m in re.finditer(r"\. ", wall)}


def test_only_sections_without_a_heading_are_named(server):
    sections = [{"start": 0, "heading": "Mine"}, {"start": PLAIN.index(FEW[2]), "heading": None}]
    reply = server.post("/editor/name", {"file": packed("a.txt", PLAIN), "sections": sections})
    kept, named = reply.json["sections"]
    assert kept["heading"] == "Mine"
    assert named["heading"] not in ("", "Mine")


@pytest.mark.parametrize("start", [3, 10**9])
def test_a_heading_cannot_go_elsewhere(server, start):
    body = {"file": packed("a.txt", PLAIN), "sections": [{"start": start, "heading": "No"}]}
    reply = server.post("/editor/name", body)
    assert (reply.status, reply.error["param"]) == (400, "sections")


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("pasted text", FEW[0], "pasted text.md"),
        ("../..\\.NOTES.MD", FEW[0], "NOTES.MD"),
        ("a\r\n\u202eb.bat", FEW[0], "a b.md"),
        ("paper.pdf", pdf(["A line of text on a page of its own."]), "paper.md"),
        ("talk.en.srt", captions(), "talk.en chapters.txt"),
    ],
    ids=range(5),
)
def test_download_names_are_plain_and_true(server, name, data, expected):
    reply = server.post("/editor/open", {"file": packed(name, data)})
    assert reply.json["download_name"] == expected


def test_a_table_comes_back_as_the_title_command_writes_it(server, run, tmp_path):
    data = f'id;Text\r\n007;"{FEW[0]}"\r\n008;\r\n009;"{FEW[1]}"\r\n'.encode("utf-8-sig")
    (tmp_path / "rows.csv").write_bytes(data)
    file = packed("rows.csv", data)
    layout = server.post("/editor/open", {"file": file}).json
    assert [piece["text"] for piece in layout["pieces"]] == FEW[:2]
    unnamed = dict.fromkeys(piece["start"] for piece in layout["pieces"])
    assert export(server, file, unnamed) == run("title", tmp_path / "rows.csv").out
    assert b";=" not in export(server, file, {0: "=1+1"})
    assert export(server, file, {0: "Rock"}, "markdown").startswith(b"## Rock\n\nIceland")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [("a.txt", " \n", "has no text"), ("a.csv", "text\n" + "row\n" * (MAX_ROWS + 1), "5,000 rows")],
    ids=["empty", "long table"],
)
def test_what_the_page_cannot_show_is_explained(server, name, data, cause):
    reply = server.post("/editor/open", {"file": packed(name, data)})
    assert reply.status == 422
    assert cause in reply.error["message"]
