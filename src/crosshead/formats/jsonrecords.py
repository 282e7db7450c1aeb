"""JSON Lines and JSON arrays, read so that a field can be added and every other byte kept."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crosshead.errors import InputError
from crosshead.formats.streams import Stream

MAX_ARRAY = 500_000_000  # characters; JSON Lines has no such limit

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of the file: one record, or with `fields` None what lies between two."""

    source: str
    line: int
    fields: dict[str, Any] | None = None


def json_lines(stream: Stream) -> Iterator[Span]:
    for number, line in enumerate(stream.lines(), 1):
        line = line.lstrip("\ufeff")  # left inside by joining files
        if not line.strip():
            yield Span(line, number)
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = f"{_fault(error)}; each line must be one whole JSON object"
            raise InputError(stream.name, cause, number) from None
        if not isinstance(fields, dict):
            raise InputError(stream.name, 'is not a JSON object such as {"text": "..."}', number)
        yield Span(line, number, fields)


def json_document(stream: Stream) -> Iterator[Span]:
    """An array of objects or strings, or objects that each take several lines."""
    text = stream.text(MAX_ARRAY, "save it as JSON Lines")
    position, line = _skip(text, 0), 1
    in_array = text.startswith("[", position)
    start, taken = _skip(text, position + in_array), 0
    ended = text.startswith("]", start) if in_array else start == len(text)
    while not ended:
        yield Span(text[taken:start], line)
        line += text.count("\n", taken, start)
        try:
            value, taken = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            place = getattr(error, "lineno", line)
            raise InputError(stream.name, f"{_fault(error)}; mend it there", place) from None
        if isinstance(value, str) and in_array:
            yield Span(f'{{"text": {text[start:taken]}}}', line, {"text": value})
        elif isinstance(value, dict):
            yield Span(text[start:taken], line, value)
        else:
            raise InputError(stream.name, 'is not a JSON object such as {"text": "..."}', line)
        line += text.count("\n", start, taken)
        start = _skip(text, taken)
        ended = text.startswith("]", start) if in_array else start == len(text)
        if in_array and not ended:
            if not text.startswith(",", start):
                raise InputError(stream.name, "is not JSON: add the missing , or ]", line)
            start = _skip(text, start + 1)
    if text[start + 1 :].strip():
        raise InputError(stream.name, "goes on after its array; join the arrays into one", line)
    yield Span(text[taken:], line)


def with_fields(source: str, values: dict[str, Any], replaced: bool, encoding: str) -> str:
    """The source of an object with `values` set. Say `replaced` if it has one of them already."""

    def dump(value: object) -> str:
        text = json.dumps(value, ensure_ascii=False)
        try:
            text.encode(encoding)
        except UnicodeEncodeError:
            return json.dumps(value)
        return text

    added = dict(values)
    for name, start, end in reversed(list(_members(source)) if replaced else []):
        if name in values:
            source = source[:start] + dump(values[name]) + source[end:]
            added.pop(name, None)
    indent = source[source.index("{") + 1 : source.index('"')]
    comma = "," + (indent or " ")
    members = "".join(f"{comma}{dump(name)}: {dump(value)}" for name, value in added.items())
    end = len(source[: source.rindex("}")].rstrip())
    return source[:end] + members + source[end:]


def _members(source: str) -> Iterator[tuple[str, int, int]]:
    """Each name of a valid object, with the start and end of its value."""
    position = source.index("{")
    while source[position] != "}":
        name, position = _DECODER.raw_decode(source, _skip(source, position + 1))
        start = _skip(source, _skip(source, position) + 1)
        _, end = _DECODER.raw_decode(source, start)
        yield name, start, end
        position = _skip(source, end)


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    if isinstance(error, RecursionError):
        return "is nested too deeply"
    return "holds a number that is too long"
