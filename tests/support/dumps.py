"""MediaWiki dumps, laid out as the wiki exports them."""

import bz2
from xml.sax.saxutils import escape

FOOTER = "</mediawiki>\n"


def header(namespaces=None):
    names = "".join(f'<namespace key="{k}">{v}</namespace>' for k, v in (namespaces or {}).items())
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">\n'
        f'<siteinfo><namespaces><namespace key="0" />{names}</namespaces></siteinfo>\n'
    )


def page(title, *revisions, ns=0, redirect=None):
    return (
        f"<page>\n<title>{escape(title)}</title>\n"
        + ("" if ns is None else f"<ns>{ns}</ns>\n")
        + (f'<redirect title="{redirect}" />\n' if redirect else "")
        + "".join(
            f"<revision><model>wikitext</model><text>{escape(text)}</text></revision>\n"
            for text in revisions
        )
        + "</page>\n"
    )


def towns(count, sentences=1):
    """Articles with a lead and two sections each."""
    return [
        page(
            f"Town {n}",
            f"'''Town {n}''' is a town.\n== History ==\n"
            + f"It was founded in {1000 + n}. " * sentences
            + f"\n== Mill {n} ==\nThe mill of town {n} grinds corn.",
        )
        for n in range(count)
    ]


def dump(pages, namespaces=None):
    return header(namespaces) + "".join(pages) + FOOTER


def multistream(pages, per_stream):
    runs = ("".join(pages[n : n + per_stream]) for n in range(0, len(pages), per_stream))
    return b"".join(bz2.compress(text.encode()) for text in [header(), *runs, FOOTER])
