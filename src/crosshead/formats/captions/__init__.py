"""Captions and timed transcripts, as blocks of kind "cue" whose times never fall."""

from crosshead.document import Block, Document
from crosshead.errors import InputError
from crosshead.formats.captions import subtitles, transcript, whisper
from crosshead.formats.captions.cue import Cue
from crosshead.formats.captions.speech import spoken
from crosshead.formats.decoding import decode

_PARSERS = {
    "srt": subtitles.parse,
    "vtt": subtitles.parse,
    "whisper": whisper.parse,
    "transcript": transcript.parse,
}
_WORDS_A_SECOND = 2.5  # for a last cue that has no end


def sniff(text: str) -> str | None:
    """Which kind of captions the text is, if any."""
    return whisper.sniff(text) or subtitles.sniff(text) or transcript.sniff(text)


def read(data: bytes, name: str) -> Document:
    source, encoding = decode(data, name)
    format = _format_of(source)
    cues = list(_PARSERS[format](source, name))
    if not cues and format == "transcript" and source.strip():
        raise InputError(
            name,
            "has no time stamps, such as 00:01:02,000 --> 00:01:05,000 or [01:02]: "
            "for text without them, pass --from text",
        )
    speech = spoken(cues)
    blocks = tuple(
        Block("cue", cue.start, cue.end, " ".join(cue.lines), time=cue.time, speaker=cue.speaker)
        for cue in speech
    )
    duration = max(map(_end_time, speech + cues[-1:]), default=0.0)  # the last may be only music
    return Document(source, blocks, format, name, "", duration, encoding, data)


def _format_of(source: str) -> str:
    """The content decides, since tools save one kind of captions under another's name."""
    if format := whisper.sniff(source) or subtitles.sniff(source):
        return format
    if source.lstrip().startswith("{") or "".join(source[:100].split()).startswith(("[{", "[]")):
        return "whisper"
    return "srt" if subtitles.has_timing_line(source) else "transcript"


def _end_time(cue: Cue) -> float:
    if cue.until is not None:
        return cue.until
    return round(cue.time + max(len(" ".join(cue.lines).split()) / _WORDS_A_SECOND, 1), 3)
