"""The words that wiki templates put into a sentence.

A template's definition is not in the article, so the common inline ones are spelled out here. All
others (infoboxes, citations, maintenance notes) give nothing.
"""

import calendar
import re
from collections.abc import Callable

_Render = Callable[[list[str], dict[str, str]], str]

_FIXED = {
    "!": "&#124;",
    "pipe": "&#124;",
    "=": "&#61;",
    "'": "&#39;",
    "'s": "&#39;s",
    "·": " · ",
    "eqm": "⇌",
    "ndash": "–",
    "en dash": "–",
    "mdash": "—",
    "mdashb": "—",
    "em dash": "—",
    "pi": "π",
    **dict.fromkeys(["snd", "spnd", "snds", "spaced ndash", "spaced en dash"], " – "),
    **dict.fromkeys(["nbsp", "spaces", "space", "thinsp", "br", "break"], " "),
    **dict.fromkeys(["end", "s-end", "end box", "!)"], "|}"),
    # Notes that take numbers, which the rule for unknown templates would let through.
    **dict.fromkeys(["rp", "r", "ref", "note", "efn", "refn", "sfn", "coord", "oclc"], ""),
}
_RANGE_WORDS = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "±": " ± ", ",": ", "} | {
    word + suffix: f" {word} " for word in ("to", "and", "or", "by") for suffix in ("", "(-)")
}
_UNITS = {"C": "°C", "F": "°F", "sqmi": "sq mi", "sqft": "sq ft", "km2": "km²", "m2": "m²"}
_NUMBER = re.compile(r"[-−+]?\.?\d")
_NAMED = re.compile(r"([\w -]{1,40})=(.*)", re.DOTALL)


def _argument(index: int) -> _Render:
    return lambda values, named: values[index] if len(values) > max(index, 0) else ""


def _prefixed(prefix: str) -> _Render:
    return lambda values, named: f"{prefix}{values[0]}" if values else prefix.strip()


def _quantity(values: list[str], named: dict[str, str]) -> str:
    """5|to|7|km|mi is "5 to 7 km", and 6|ft|2|in|m is "6 ft 2 in"."""
    words = values[:1]
    for value, following in zip(values[1::2], [*values[2::2], ""], strict=False):
        if value in _RANGE_WORDS:
            words += [_RANGE_WORDS[value], following]
            continue
        words += [" ", _UNITS.get(value, value)]
        if value not in ("ft", "st", "lb", "mi", "yd") or following == values[-1]:
            break
        if not _NUMBER.match(following):
            break
        words += [" ", following]
    return "".join(words)


def _value(values: list[str], named: dict[str, str]) -> str:
    power = f"×10^{named['e']}" if "e" in named else ""
    return f"{''.join(values[:1])}{power} {named.get('u', named.get('ul', ''))}".strip()


def _fraction(values: list[str], named: dict[str, str]) -> str:
    if len(values) == 1:
        return f"1/{values[0]}"
    return " ".join([*values[:-2], "/".join(values[-2:])])


def _date(values: list[str], named: dict[str, str]) -> str:
    parts = values[:3]
    if len(parts) > 1 and re.fullmatch(r"0?[1-9]|1[0-2]", parts[1]):
        parts[1] = calendar.month_name[int(parts[1])]
    return " ".join(reversed(parts)).strip()


def _as_of(values: list[str], named: dict[str, str]) -> str:
    opening = "" if "bare" in named else "as of " if "lc" in named else "As of "
    return named.get("alt", opening + _date(values, named))


def _quotation(values: list[str], named: dict[str, str]) -> str:
    return named.get("text") or named.get("quote") or "".join(values[:1])


def _ship(prefix: str) -> _Render:
    return lambda values, named: " ".join([prefix, *values[:1]])


def _named(names: str, render: _Render) -> dict[str, _Render]:
    return dict.fromkeys(names.split(", "), render)


_RENDERERS = {
    **_named("convert, cvt", _quantity),
    **_named("val", _value),
    **_named("frac, sfrac, fraction", _fraction),
    **_named("as of", _as_of),
    **_named("birth date, death date, birth date and age, death date and age", _date),
    **_named("start date, end date, start date and age, dts, film date", _date),
    **_named("quote, blockquote, cquote, quotation, bquote", _quotation),
    **_named("formatnum, format price, nts, number, date, railgauge, track gauge", _argument(0)),
    **_named("nowrap, nobr, nobreak, small, smaller, big, larger, nobold, noitalic", _argument(0)),
    **_named("em, strong, var, mvar, math, code, kbd, sc, smallcaps, sub, sup, vr", _argument(0)),
    **_named("nihongo, ill, interlanguage link, abbr, tooltip, vanchor, angbr", _argument(0)),
    **_named("flag, flagu, flagcountry, keypress, key press, ipa, nastaliq, sic", _argument(0)),
    **_named("lang, rtl-lang, transl, transliteration, script, resize, color", _argument(-1)),
    **_named("chem, chem2, linktext, not a typo", lambda values, named: "".join(values)),
    **_named("nuclide2, simplenuclide2", lambda values, named: "-".join(values[:2])),
    **_named("harvtxt", lambda values, named: " ".join(values)),
    **_named("circa, c.", _prefixed("c. ")),
    **_named("us$, usd", _prefixed("US$")),
    **_named("e", _prefixed("×10^")),
    **{prefix.lower(): _ship(prefix) for prefix in ("USS", "HMS", "SS", "RMS", "MV")},
}


def render_template(fields: list[str], in_sentence: bool) -> str:
    """The text of {{name|field|...}}, whose inner templates and links are already text."""
    name, colon, first = fields[0].partition(":")  # {{formatnum:1234}}
    name = " ".join(name.replace("_", " ").lower().split())
    if name in _FIXED:
        return _FIXED[name]
    render = _argument(0) if name.startswith("lang-") else _RENDERERS.get(name)
    if render is None and (colon or not in_sentence):
        return ""
    values, named = [], {}
    for field in [first, *fields[1:]] if colon else fields[1:]:
        match = _NAMED.fullmatch(field.strip())
        if match and not match[1].strip().isdigit():
            named[match[1].strip().lower()] = match[2].strip()
        else:
            values.append((match[2] if match else field).strip())
    if render is not None:
        return render(values, named)
    # Each wiki has its own templates for quantities and dates, as in {{unité|12|km}}.
    return " ".join(values[:3]) if values and _NUMBER.match(values[0]) else ""
