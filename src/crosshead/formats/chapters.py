"""The sections of a recording as chapters: for YouTube, as a WebVTT track, and for ffmpeg."""

import html
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from crosshead.document import Document, Section
from crosshead.errors import InputError

_YOUTUBE_CHAPTERS = 3
_YOUTUBE_SECONDS = 10

logger = logging.getLogger("crosshead")


@dataclass(frozen=True, slots=True)
class _Chapter:
    title: str
    start: int  # milliseconds
    end: int


def youtube(document: Document, sections: Sequence[Section]) -> str:
    """Lines for a video's description, with a notice where YouTube will not take them."""
    chapters = _chapters(document, sections, step=1000, shortest=_YOUTUBE_SECONDS * 1000)
    if len(chapters) < _YOUTUBE_CHAPTERS:
        duration = int(document.duration or 0)
        cause = (
            f"a recording of {duration} s is too short for that"
            if duration < _YOUTUBE_CHAPTERS * _YOUTUBE_SECONDS
            else f"this list has {len(chapters)}: ask for more with --sections, if the cues allow"
        )
        logger.warning(
            "%s: YouTube shows chapters only if there are at least %d, of %d s or more; %s",
            *(document.name, _YOUTUBE_CHAPTERS, _YOUTUBE_SECONDS, cause),
        )
    lines = []
    for chapter in chapters:
        hours, rest = divmod(chapter.start // 1000, 3600)
        clock = f"{hours}:" * bool(hours) + f"{rest // 60:02}:{rest % 60:02}"
        title = chapter.title.replace("<", "‹").replace(">", "›")  # descriptions refuse these
        lines.append(f"{clock} {title}\n")
    return "".join(lines)


def vtt(document: Document, sections: Sequence[Section]) -> str:
    """A WebVTT file for `<track kind="chapters">`."""
    return "WEBVTT\n" + "".join(
        f"\n{number}\n{_vtt_clock(chapter.start)} --> {_vtt_clock(chapter.end)}\n"
        f"{html.escape(chapter.title, quote=False)}\n"
        for number, chapter in enumerate(_chapters(document, sections), 1)
    )


def ffmetadata(document: Document, sections: Sequence[Section]) -> str:
    """A metadata file for `ffmpeg -i talk.mp4 -i FILE -map_chapters 1 -c copy out.mp4`."""
    return ";FFMETADATA1\n" + "".join(
        f"\n[CHAPTER]\nTIMEBASE=1/1000\nSTART={chapter.start}\nEND={chapter.end}\n"
        f"title={_ffmetadata_value(chapter.title)}\n"
        for chapter in _chapters(document, sections)
    )


def _ffmetadata_value(title: str) -> str:
    # ffmpeg joins the next line to one that ends in a backslash, even an escaped one.
    return re.sub(r"[=;#\\]", r"\\\g<0>", title) + " " * title.endswith("\\")


def _vtt_clock(milliseconds: int) -> str:
    seconds = milliseconds // 1000
    return (
        f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds % 1000:03}"
    )


def _chapters(
    document: Document, sections: Sequence[Section], step: int = 1, shortest: int = 1
) -> list[_Chapter]:
    """Chapters from zero to the end, on multiples of `step`. One too short joins its neighbour."""
    if document.duration is None:
        raise InputError(
            document.name,
            "has no times, and chapters need them: give captions (SRT, WebVTT, Whisper JSON), "
            "or a text with time stamps and --from transcript",
        )
    end = max(round(document.duration * 1000), 1)
    starts: list[int] = []
    titles: list[str] = []
    for section in sections:
        start = round((section.start_time or 0) * 1000) // step * step if starts else 0
        title = " ".join(section.heading.split())
        if starts and end - start < shortest:
            break
        if starts and start - starts[-1] < shortest:
            titles[-1] = title or titles[-1]  # the later section fills nearly all of the chapter
        else:
            starts.append(start)
            titles.append(title)
    return [
        _Chapter(title or f"Chapter {index + 1}", start, stop)
        for index, (title, start, stop) in enumerate(
            zip(titles, starts, [*starts[1:], end], strict=False)
        )
    ]
