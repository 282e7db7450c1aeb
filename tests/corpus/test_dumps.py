import bz2
import io
import random
from collections import Counter

import pytest
from support.dumps import dump, multistream, page, towns

from crosshead.corpus.dumps import read_dump
from crosshead.corpus.examples import Article, Part
from crosshead.corpus.multistream import unpack
from crosshead.errors import InputError
from crosshead.formats.streams import CutOffError

BODY = "Lead.\n== One ==\nText."


@pytest.fixture
def read(tmp_path):
    def articles(data, cores=1, dropped=None):
        path = tmp_path / "wiki.xml"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_dump(path, cores, Counter() if dropped is None else dropped, lambda size: None)

    return articles


def test_only_articles_are_kept(read):
    pages = [
        page("HTTP", "A redirect sends you on.\n== Redirects ==\nSee #REDIRECT [[x]]."),
        page("Old", BODY, redirect="New"),
        page("Older", "#redirect [[New]]\n" + BODY),
        page("Talk:HTTP", BODY, ns=1),
        page("Talk:Old dump", BODY, ns=None),
        page("Dune: Part Two", "First revision.", BODY, ns=None),
    ]
    dropped = Counter()
    articles = list(read(dump(pages, {1: "Talk"}), dropped=dropped))
    assert [article.id for article in articles] == ["HTTP", "Dune: Part Two"]
    assert articles[1].parts == (Part("", 1, "Lead."), Part("One", 2, "Text."))
    assert dropped == {"redirects": 2, "pages that are not articles": 2}


def test_another_language_in_utf16(read):
    text = "Увод.[[Раздел:Градове]]\n== История ==\nТекст.\n== Вижте също ==\n* [[Друго]]"
    xml = '<?xml version="1.0" encoding="utf-8"?>' + dump([page("София", text)], {14: "Раздел"})
    parts = (Part("", 1, "Увод."), Part("История", 2, "Текст."))
    assert list(read(bz2.compress(xml.encode("utf-16")), 2)) == [Article("София", "София", parts)]


def test_several_cores_give_the_same_articles_in_order(read):
    pages = towns(90, sentences=2000)
    alone = list(read(dump(pages)))
    assert len(alone) == 90
    assert list(read(bz2.compress(dump(pages).encode(), 1), cores=2)) == alone


def test_streams_are_unpacked_in_order_up_to_a_damaged_one():
    pieces = [random.Random(n).randbytes(300_000) for n in range(8)]
    streams = [bz2.compress(piece) for piece in pieces]
    assert b"".join(unpack(io.BytesIO(b"".join(streams)), 2)) == b"".join(pieces)
    streams[5] = streams[5][:1000] + streams[5][2000:]
    found = []
    with pytest.raises((OSError, EOFError)):
        found.extend(unpack(io.BytesIO(b"".join(streams)), 2))
    assert b"".join(found) == b"".join(pieces[:5])


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("packed", [False, True])
def test_a_cut_off_dump_gives_what_it_has_and_then_fails(read, packed, cores):
    data = multistream(towns(40), 10) if packed else dump(towns(40)).encode()
    found = []
    with pytest.raises(CutOffError, match="cut off"):
        found.extend(read(data[: len(data) * 2 // 3], cores))
    assert 20 <= len(found) < 40
    assert found == list(read(dump(towns(len(found)))))


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE m [<!ENTITY a "b">]>' + dump([]), "declares XML entities"),
        ("<feed></feed>", "is not a MediaWiki dump"),
        (dump(["<page></pgae>"]), "line 3: is not sound XML"),
    ],
)
def test_other_xml_is_refused(read, xml, message):
    with pytest.raises(InputError, match=message):
        list(read(xml))
