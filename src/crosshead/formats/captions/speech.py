"""From what captions show to what was said: once, without styling, in order of time."""

import html
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from crosshead.formats.captions.cue import Cue

_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?[ \t]++([^<>]++)>")
_MARKUP = re.compile(
    r"<rt>[^<]*+|</?(?:[biusvc]|font|span|ruby|rt|lang|br)\b[^<>]*+>|<[\d:.]++>|\{\\[^{}]*+\}"
    r"|\x1b\[[\d;]*+m|[\x00-\x08\x0e-\x1b]",  # whisper.cpp can colour its words
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\[Nh]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")
_SOUND = re.compile(
    r"[\[(] ?(?:\w{1,20} ){0,2}(?:music|applause|laughter|laughs|laughing|silence|inaudible"
    r"|crosstalk|cheering|noise|blank_audio|__)(?: \w{1,20})? ?[\])]|[♪♫\u200e\u200f]",
    re.IGNORECASE,
)
_TURN = re.compile(r"^(?:>>++|[-–](?!\d))\s*+|(?<= )>>++ ")
_LABEL = re.compile(
    r"\[(?i:(speaker[ _]?\w{1,3}))\]:? ?"
    r"|[\[*]{0,2}([^\W\d_][\w.,'’() -]{0,40}+)[\]*]{0,2}:\**(?: |$)"
)
_WINDOW = 60  # words that rolling captions can have on screen
_DAY = 24 * 3600


def spoken(cues: list[Cue]) -> list[Cue]:
    """The cues that say something new, as plain lines, each with its speaker."""
    cues = [cue for cue in map(_plain, cues) if cue.lines]
    return _in_order([cue for cue in _with_speakers(_unrolled(cues)) if cue.lines])


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _plain(cue: Cue) -> Cue:
    voice = _VOICE.search(" ".join(cue.lines))
    lines = (_unescape(_MARKUP.sub("", _BREAK.sub(" ", line))) for line in cue.lines)
    lines = (_TURN.sub("", " ".join(_SOUND.sub(" ", line).split())) for line in lines)
    speaker = _unescape(voice[1]).strip() if voice else cue.speaker
    return replace(cue, lines=tuple(filter(None, lines)), speaker=speaker)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Drop what each cue repeats of the one before, if these captions roll at all.

    In other captions a repetition is the speaker's own, and stays.
    """
    news = [_new_lines(before, cue) for before, cue in pairwise(cues)]
    rolled = sum(new not in ((), cue.lines) for new, cue in zip(news, cues[1:], strict=True))
    echoes = sum(
        not new and cue.until is not None and cue.until - cue.time < 0.1  # YouTube's 10 ms cues
        for new, cue in zip(news, cues[1:], strict=True)
    )
    if rolled + echoes <= len(news) / 4:
        return cues
    return cues[:1] + [replace(cue, lines=new) for new, cue in zip(news, cues[1:], strict=True)]


def _new_lines(before: Cue, cue: Cue) -> tuple[str, ...]:
    if repeated := _overlap(before.lines, cue.lines):
        return cue.lines[repeated:]
    shown, words = tuple(" ".join(before.lines).split()), tuple(" ".join(cue.lines).split())
    repeated = _overlap(shown, words)
    if repeated < min(2, len(shown)):
        return cue.lines
    return (" ".join(words[repeated:]),) if words[repeated:] else ()


def _overlap(before: tuple[str, ...], after: tuple[str, ...]) -> int:
    sizes = range(min(len(before), len(after), _WINDOW), 0, -1)
    return next((n for n in sizes if before[-n] == after[0] and before[-n:] == after[:n]), 0)


def _split_label(line: str) -> tuple[str, str]:
    label = _LABEL.match(line)
    name = (label[1] or label[2]) if label else ""
    words = name.split()
    if (
        label
        and len(words) <= 4
        and (label[1] or (words[0][0].isupper() and not words[-1].islower()))
    ):
        return name, line[label.end() :]
    return "", line


def _with_speakers(cues: list[Cue]) -> list[Cue]:
    """Move "Ada:" from the words to `speaker`. A lone label may be "Remember:", and stays."""
    uses = Counter(_split_label(line)[0] for cue in cues for line in cue.lines)
    all_labelled = uses.total() - uses[""] >= max(2, len(cues) * 0.8)
    result, speaker = [], ""
    for cue in cues:
        names, lines = [cue.speaker] if cue.speaker else [], []
        for line in cue.lines:
            name, words = _split_label(line)
            if name and (uses[name] > 1 or all_labelled or name.lower().startswith("speaker")):
                names.append(name)
                line = words
            lines.append(line)
        first, speaker = (names[0], names[-1]) if names else (speaker, speaker)
        result.append(replace(cue, lines=tuple(filter(None, lines)), speaker=first))
    return result


def _in_order(cues: list[Cue]) -> list[Cue]:
    """Make times rise: go on past midnight, and give a stray cue the time of the one before."""
    times: list[float] = []
    shift = 0
    for cue in cues:
        if times and _DAY - 3600 < times[-1] - shift - cue.time < _DAY:
            shift += _DAY
        times.append(cue.time + shift)
    trusted = _longest_rise(times)
    result, time = [], min((times[index] for index in trusted), default=0.0)
    for index, cue in enumerate(cues):
        time = times[index] if index in trusted else time
        until = None if cue.until is None else round(time + max(cue.until - cue.time, 0), 3)
        result.append(replace(cue, time=time, until=until))
    return result


def _longest_rise(times: list[float]) -> set[int]:
    """The indexes of a longest subsequence that never falls."""
    tails: list[int] = []
    previous = []
    for index, time in enumerate(times):
        length = bisect_right(tails, time, key=times.__getitem__)
        previous.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    rise, index = set(), tails[-1] if tails else -1
    while index >= 0:
        rise.add(index)
        index = previous[index]
    return rise
