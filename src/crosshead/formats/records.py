"""Records: the objects of JSON Lines."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosshead.errors import InputError
from crosshead.formats.streams import open_stream, plain_name


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    fields: dict[str, Any]


def is_record_file(path: Path) -> bool:
    return plain_name(path).endswith((".jsonl", ".ndjson"))


def read_records(path: Path | None) -> Iterator[Record]:
    with open_stream(path) as stream:
        for number, line in enumerate(stream.lines(), 1):
            if line.isspace():
                continue
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(stream.name, f"is not JSON: {error}", number) from None
            if not isinstance(fields, dict):
                raise InputError(stream.name, "is not a JSON object", number)
            yield Record(number, fields)
