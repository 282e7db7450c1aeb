"""Text with time stamps, as YouTube, Whisper, Otter, Rev and people write it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from crosshead.formats.captions.cue import CLOCK, Cue, seconds

_GAP = r"[ \t\xa0]*+"
_TIMES = (
    rf"(?P<time>{CLOCK})(?:{_GAP}(?:-->|[-–—,]){_GAP}(?P<until>{CLOCK}))?"
    rf"(?!\w|[:.]\d|{_GAP}[aApP]\.?[mM]\b)"
)
_NAME = r"(?P<speaker>[^\W\d_][\w.'’-]{0,30}+(?:,? (?!\d+:)[\w.'’-]{1,30}+){0,3})"
_START = rf"(?<![^\r\n]){_GAP}"
_STAMPS = [
    # 0:03 words / [00:03] words / **(0:03)** words / [00:03.000 --> 00:05.000] words
    re.compile(
        rf"{_START}(?:[-*] )?\*{{0,2}}[\[(]?{_TIMES}[\])]?\*{{0,2}}(?:{_GAP}[-–—:|](?!\S))?"
    ),
    # Ada (00:03): words / Ada [00:03] words
    re.compile(rf"{_START}\*{{0,2}}{_NAME}[*:]{{0,3}}{_GAP}[\[(]{_TIMES}[\])][*:]{{0,3}}"),
    # Ada  0:03 / [Ada] 00:00:03, with the words on the next line
    re.compile(rf"{_START}\[?{_NAME}[\]:]?[ \t]++{_TIMES}{_GAP}(?![^\r\n])"),
    # words [00:03] more words
    re.compile(rf"\[{_TIMES}\]"),
]
_LATEST_BARE_START = 300  # seconds; "9:00 Welcome" and "12:00:01 ERROR" open no recording


def sniff(text: str) -> str | None:
    stamps = _stamps(text)
    if len(stamps) < (2 if stamps and not text[: stamps[0].start()].strip() else 3):
        return None
    times = [seconds(stamp["time"]) for stamp in stamps]
    rising = sum(earlier <= later for earlier, later in pairwise(times))
    offsets = [0, *(stamp.start() for stamp in stamps), len(text)]
    unstamped = [later - earlier for earlier, later in pairwise(offsets)]
    spread = unstamped[0] < len(text) / 4 and (len(stamps) < 4 or max(unstamped) < len(text) * 0.6)
    bracketed = stamps[0][0].rstrip("*: ").endswith(("]", ")")) and times[0] < 7200
    plausible = bracketed or times[0] <= _LATEST_BARE_START
    return "transcript" if spread and plausible and rising >= 0.8 * (len(times) - 1) else None


def parse(source: str, name: str) -> Iterator[Cue]:
    stamps = _stamps(source)
    if not stamps:
        return
    ends = [stamp.start() for stamp in stamps] + [len(source)]
    if preamble := source[: ends[0]].rstrip():
        yield Cue(0, len(preamble), seconds(stamps[0]["time"]), None, tuple(preamble.splitlines()))
    for stamp, end in zip(stamps, ends[1:], strict=True):
        words = source[stamp.end() : end].rstrip()
        yield Cue(
            stamp.start(),
            stamp.end() + len(words),
            seconds(stamp["time"]),
            seconds(stamp["until"]) if stamp["until"] else None,
            tuple(words.strip().splitlines()),
            stamp.groupdict().get("speaker", ""),
        )


def _stamps(text: str) -> list[re.Match[str]]:
    """The stamps of the one style that the text uses most, so that a spoken time is not one."""
    return max((list(pattern.finditer(text)) for pattern in _STAMPS), key=len)
