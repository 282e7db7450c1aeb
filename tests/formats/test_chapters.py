import json
import shutil
import subprocess
import wave
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosshead import formats
from crosshead.document import Document, Section
from crosshead.errors import InputError
from crosshead.formats import chapters

ODD_TITLES = ["E = mc²; or #1", "C:\\temp\\", "[CHAPTER]", "<b>Q&A</b> --> end"]


def recording(duration, starts, titles=None):
    titles = titles or [f"At {start}" for start in starts]
    sections = [Section(t, 2, 0, 0, True, 1, s) for s, t in zip(starts, titles, strict=True)]
    return Document("", (), "srt", "talk.srt", duration=duration), sections


def test_youtube_starts_at_zero_and_counts_hours(caplog):
    lines = chapters.youtube(*recording(100_000, [4.2, 75.9, 90_061], ["One", "", "Two\nlines"]))
    assert lines == "00:00 One\n01:15 Chapter 2\n25:01:01 Two lines\n"
    assert not caplog.records


@given(st.lists(st.floats(0, 120), min_size=1).map(sorted), st.floats(0, 30))
def test_no_youtube_chapter_is_under_ten_seconds(starts, rest):
    lines = chapters.youtube(*recording(starts[-1] + rest, starts)).splitlines()
    times = [int(line[:2]) * 60 + int(line[3:5]) for line in lines]
    assert times[0] == 0
    ends = [*times, round(starts[-1] + rest, 3)]
    assert len(times) == 1 or all(later - earlier >= 10 for earlier, later in pairwise(ends))


@pytest.mark.parametrize(("duration", "cause"), [(25, "25 s is too short"), (600, "list has 2")])
def test_a_list_that_youtube_would_ignore_gets_a_notice(caplog, duration, cause):
    assert chapters.youtube(*recording(duration, [0, 12])) == "00:00 At 0\n00:12 At 12\n"
    assert cause in caplog.text


def test_a_chapter_track_reads_back_as_webvtt():
    track = chapters.vtt(*recording(90_000, [1, 2.5, 61, 86_400], ODD_TITLES))
    document = formats.read_text(track)
    assert [block.text for block in document.blocks] == ODD_TITLES
    assert [block.time for block in document.blocks] == [0, 2.5, 61, 86_400]
    assert (document.format, document.duration, track.count("-->")) == ("vtt", 90_000, 4)


def test_chapters_need_times():
    with pytest.raises(InputError, match="has no times"):
        chapters.ffmetadata(Document("text", ()), [])


@pytest.mark.skipif(not (shutil.which("ffmpeg") and shutil.which("ffprobe")), reason="no ffmpeg")
def test_ffmpeg_takes_the_metadata_and_ffprobe_reads_it_back(tmp_path):
    metadata = chapters.ffmetadata(*recording(8, [0.5, 2.25, 4, 6], ODD_TITLES))
    (tmp_path / "chapters.txt").write_bytes(metadata.encode())
    with wave.open(str(tmp_path / "talk.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8 * 16_000))

    def run(command):
        return subprocess.check_output(command.split(), cwd=tmp_path, stdin=subprocess.DEVNULL)

    run("ffmpeg -v error -i talk.wav -i chapters.txt -map_chapters 1 -c copy talk.mka")
    found = json.loads(run("ffprobe -v error -show_chapters -of json talk.mka"))["chapters"]
    assert [chapter["tags"]["title"].rstrip() for chapter in found] == ODD_TITLES
    times = [(float(chapter["start_time"]), float(chapter["end_time"])) for chapter in found]
    assert times == [(0, 2.25), (2.25, 4), (4, 6), (6, 8)]
