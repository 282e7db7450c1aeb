"""SRT and WebVTT.

Both are read by their timing lines alone, because real files lack cue numbers, lack blank lines
between cues, or have blank lines inside them.
"""

import re
from collections.abc import Iterator

from crosshead.errors import InputError
from crosshead.formats.captions.cue import LINE, Cue, seconds

_CLOCK = r"\d{1,4}:\d\d?(?::\d\d?(?:[.,:]\d{1,9})?|[.,]\d{1,9})?"
_ARROW = r"[ \t\xa0]*+(?:--?|[–—])(?: ?>|&gt;)[ \t\xa0]*+"
_LINE_START = r"(?<![^\r\n])[ \t\ufeff]*+(?:\d{1,7}[ \t]++)?"
_TIMING = re.compile(rf"{_LINE_START}({_CLOCK}){_ARROW}({_CLOCK})(?![\d:.,]|\w)(?:[ \t][^\r\n]*+)?")
_BROKEN_TIMING = re.compile(r"[ \t]*+-?\d\w{0,3}:\w\w?[:.,][\w:.,]{1,16}[ \t]*+-->")
_WEBVTT = re.compile(r"\s*+WEBVTT(?!\S)", re.IGNORECASE)
_NUMBER = re.compile(r"[ \t\ufeff]*+\d{1,9}[ \t]*+")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|\ufeff?WEBVTT)(?!\S)")
_LINE_END = re.compile(r"\r{0,2}\n|\r")  # Windows doubles the CR of a file converted twice


def sniff(text: str) -> str | None:
    if _WEBVTT.match(text):
        return "vtt"
    opening = [line for line in LINE.findall(text[:2000]) if not line.isspace()]
    first = next((line for line in opening if not _NUMBER.fullmatch(line)), "")
    return "srt" if has_timing_line(first) else None


def has_timing_line(text: str) -> bool:
    """Whether the first pair of times has only settings after it: words make a transcript."""
    timing = _TIMING.search(text)
    return bool(timing and all(":" in word for word in text[timing.end(2) : timing.end()].split()))


def parse(source: str, name: str) -> Iterator[Cue]:
    webvtt = bool(_WEBVTT.match(source))
    timings = list(_TIMING.finditer(source))
    ends = [timing.start() for timing in timings] + [len(source)]
    preamble = _lines(source, name, 0, ends[0])
    numbered = bool(preamble and _NUMBER.fullmatch(preamble[-1][0]))
    label = preamble[-1] if preamble else None
    if label and not _is_label(source, preamble, ends[0], webvtt, numbered):
        label = None
    for timing, end in zip(timings, ends[1:], strict=True):
        start = label.start() if label else timing.start()
        lines = _lines(source, name, timing.end(), end)
        label = None
        if lines and end < len(source) and _is_label(source, lines, end, webvtt, numbered):
            label = lines.pop()
        if webvtt:
            lines = _without_notes(source, timing.end(), lines)
        stop = lines[-1].end() if lines else timing.end()
        yield Cue(start, stop, seconds(timing[1]), seconds(timing[2]), tuple(m[0] for m in lines))


def _lines(source: str, name: str, start: int, end: int) -> list[re.Match[str]]:
    lines = [line for line in LINE.finditer(source, start, end) if not line[0].isspace()]
    for line in lines:
        if _BROKEN_TIMING.match(line[0]):
            raise InputError(
                name,
                f"cannot read the times in {line[0][:60]!r}: "
                "write them like 00:01:02,000 --> 00:01:05,000",
                line=len(_LINE_END.findall(source, 0, line.start())) + 1,
            )
    return lines


def _blank_between(source: str, start: int, end: int) -> bool:
    return len(_LINE_END.findall(source, start, end)) > 1


def _is_label(
    source: str, lines: list[re.Match[str]], timing: int, webvtt: bool, numbered: bool
) -> bool:
    """Whether the last of `lines` is the number or identifier of the cue timed at `timing`."""
    last = lines[-1]
    touches_timing = not _blank_between(source, last.end(), timing)
    if _NUMBER.fullmatch(last[0]):
        return touches_timing or numbered
    before = lines[-2].end() if len(lines) > 1 else last.pos
    return webvtt and touches_timing and _blank_between(source, before, last.start())


def _without_notes(source: str, start: int, lines: list[re.Match[str]]) -> list[re.Match[str]]:
    for index, line in enumerate(lines):
        if _NOT_A_CUE.match(line[0]) and _blank_between(source, start, line.start()):
            return lines[:index]
        start = line.end()
    return lines
