"""A cue as a file has it, and the clock times that all caption formats share."""

import re
from dataclasses import dataclass

MAX_HOURS = 10_000

# 1:02, 01:02:03, 01:02:03,456 and 01:02:03.456; hours may pass 24, and minutes 60.
CLOCK = r"\d{1,5}:\d\d(?::\d\d)?(?:[.,]\d{1,9})?"
LINE = re.compile(r"[^\r\n]+")


@dataclass(frozen=True, slots=True)
class Cue:
    start: int  # offsets into the source
    end: int
    time: float
    until: float | None
    lines: tuple[str, ...]  # still with their markup
    speaker: str = ""


def seconds(clock: str) -> float:
    fields = clock.replace(",", ".").split(":")
    if len(fields) == 4:  # some tools put a colon before the fraction too
        fields[2:] = [".".join(fields[2:])]
    return round(sum(float(field) * 60**place for place, field in enumerate(fields[::-1])), 3)
