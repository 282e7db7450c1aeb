"""The JSON of Whisper and its relatives: WhisperX, whisper.cpp, and the transformers pipeline."""

import json
import re
from collections.abc import Iterator
from typing import Any

from crosshead.errors import InputError
from crosshead.formats.captions.cue import CLOCK, MAX_HOURS, Cue, seconds

_LISTS = ("segments", "transcription", "chunks", "words")  # in order of preference
_OPENING = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_TIME_KEY = re.compile(r'"(?:start|offsets|timestamp)"\s*+:')
_LIST_KEY = re.compile(rf'"(?:{"|".join(_LISTS)})"\s*+:\s*+\[')
_TEXT_KEY = re.compile(r'"(?:text|word)"\s*+:')
_PUNCTUATION = re.compile(r"[ \t\r\n,:]*+")
_CLOCK = re.compile(CLOCK)
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)


def sniff(text: str) -> str | None:
    if not (_OPENING.match(text) and _TEXT_KEY.search(text)):
        return None
    timed = _TIME_KEY.search(text) if text.lstrip()[0] == "[" else _LIST_KEY.search(text)
    return "whisper" if timed else None


def parse(source: str, name: str) -> Iterator[Cue]:
    try:
        whole = _DECODER.decode(source)
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON ({error.msg}): export it again"
        raise InputError(name, cause, error.lineno) from None
    except (RecursionError, ValueError):
        cause = "is JSON nested too deeply or with an overlong number: export it again"
        raise InputError(name, cause) from None
    position = _segments_start(source, whole, name)
    for number, (start, end, segment) in enumerate(_items(source, position), 1):
        try:
            time, until = _times(segment)
            text = _LONE_SURROGATE.sub("\ufffd", segment.get("text", segment.get("word")))
            speaker = _LONE_SURROGATE.sub("\ufffd", str(segment.get("speaker") or ""))
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
            raise InputError(
                name,
                f'segment {number} needs a "text", and a "start" from 0 to {MAX_HOURS:,} hours '
                "in seconds: export it again, with time stamps",
                source.count("\n", 0, start) + 1,
            ) from None
        yield Cue(start, end, time, until, (text,), speaker)


def _segments_start(source: str, whole: object, name: str) -> int:
    opening = len(source) - len(source.lstrip())
    if isinstance(whole, list):
        return opening
    if isinstance(whole, dict):
        items = list(_items(source, opening))  # keys and values take turns
        starts = {key[2]: value[0] for key, value in zip(items[::2], items[1::2], strict=True)}
        for key in _LISTS:
            if isinstance(whole.get(key), list):
                return starts[key]
    raise InputError(name, 'has no list of "segments": export it again, with time stamps')


def _items(source: str, opening: int) -> Iterator[tuple[int, int, Any]]:
    """The members of the valid JSON array or object at `opening`, with their offsets."""
    end = opening + 1
    while (gap := _PUNCTUATION.match(source, end)) and source[gap.end()] not in "]}":
        value, end = _DECODER.raw_decode(source, gap.end())
        yield gap.end(), end, value


def _times(segment: dict[str, Any]) -> tuple[float, float | None]:
    if "offsets" in segment:
        start, end = segment["offsets"]["from"] / 1000, segment["offsets"]["to"] / 1000
    elif "timestamp" in segment:
        start, end = segment["timestamp"]
    elif "duration" in segment and "end" not in segment:
        start, end = segment["start"], _seconds(segment["start"]) + _seconds(segment["duration"])
    else:
        start, end = segment["start"], segment.get("end")
    return _seconds(start), None if end is None else _seconds(end)


def _seconds(value: Any) -> float:
    time = seconds(value) if isinstance(value, str) and _CLOCK.fullmatch(value) else float(value)
    if not -1 < time <= MAX_HOURS * 3600:  # alignment can start a hair before zero
        raise ValueError(value)
    return max(round(time, 3), 0.0)
