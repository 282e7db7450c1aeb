import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.splicing import texts

from crosshead import formats
from crosshead.errors import InputError
from crosshead.formats.captions import sniff

SRT = """1
00:00:01,000 --> 00:00:04,000
Bees dance to show
where flowers are.

2
00:00:04,500 --> 00:00:08,000
The café keeps two hives.

3
00:01:09,000 --> 00:01:12,000
Honey keeps for years.
"""
SPEECH = [
    (1, "Bees dance to show where flowers are."),
    (4.5, "The café keeps two hives."),
    (69, "Honey keeps for years."),
]


def read(text, name="talk.srt"):
    return formats.read(text if isinstance(text, bytes) else text.encode(), name)


def speech(document):
    return [(block.time, block.text) for block in document.blocks]


def srt(*cues):
    def clock(time):
        return f"{time // 3600:02}:{time // 60 % 60:02}:{time % 60:02},000"

    return "".join(f"{clock(time)} --> {clock(time + 2)}\n{text}\n\n" for time, text in cues)


@pytest.mark.parametrize(
    "saved",
    [
        SRT,
        SRT.encode("utf-16"),
        SRT.encode("utf-16-be"),
        SRT.encode("utf-8-sig"),
        SRT.encode("cp1252"),
        SRT.replace("\n", "\r\n"),
        SRT.replace("\n", "\r"),
        SRT.replace("\n", "\r\r\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", " \n"),
        SRT.replace(",", "."),
        SRT.replace(" --> ", "-->"),
        SRT.replace("\n2\n", "\n").replace("\n3\n", "\n").removeprefix("1\n"),
        SRT.replace("\n2\n", "\n"),
        SRT.replace("04,000", "04,000  X1:40 X2:600 Y1:20 Y2:50"),
        SRT.replace("Bees", '{\\an8}<font color="#ff0"><i>Bees</i></font>'),
        SRT.replace("Honey", "\x1b[38;5;71mHoney\x1b[0m"),
        SRT.replace("Honey", "[Music] >> Honey"),
    ],
)
@pytest.mark.parametrize("name", ["talk.srt", "-"])
def test_srt_reads_the_same_however_it_was_saved(saved, name):
    document = read(saved, name)
    assert (document.format, speech(document), document.duration) == ("srt", SPEECH, 72)


def test_a_cue_starts_at_its_number():
    document = read(SRT)
    cues = [document.source[block.start : block.end] for block in document.blocks]
    assert cues == SRT.strip().split("\n\n")


def test_numbers_and_arrows_that_are_spoken_stay():
    lines = ["The answer is\n42", "so x < y --> z > 1", "Remember: wait"]
    assert texts(read(srt(*enumerate(lines)))) == [line.replace("\n", " ") for line in lines]


def test_webvtt_keeps_only_what_is_said():
    document = read(
        "WEBVTT - bees\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE not said\n\n"
        "intro\n00:01.000 --> 00:04.000 align:start\n<v.loud Ada>Tea &amp; <b>toast</b></v>\n\n"
        "NOTE\nnor this\n\n9f1c/12-0\n00:03.000 --> 00:05.000\n<v Ben><c.red>&lt;i&gt; stays</c>\n",
        "talk.vtt",
    )
    assert speech(document) == [(1, "Tea & toast"), (3, "<i> stays")]
    assert [block.speaker for block in document.blocks] == ["Ada", "Ben"]
    assert (document.format, document.duration) == ("vtt", 5)


def test_speakers_labels_are_not_speech():
    lines = ["ADA: Hello.", "Dr. Ben Ng: Hi.", "and so on", "[SPEAKER_02]: Yes.", "- ADA: No."]
    document = read(srt(*enumerate([*lines, "Dr. Ben Ng: Bye."])))
    assert texts(document) == ["Hello.", "Hi.", "and so on", "Yes.", "No.", "Bye."]
    speakers = [block.speaker for block in document.blocks]
    assert speakers[:5] == ["ADA", "Dr. Ben Ng", "Dr. Ben Ng", "SPEAKER_02", "ADA"]


def test_youtubes_rolling_captions_are_read_once():
    lines = ["bees dance to show", "where the flowers are", "and how far", "they have to fly"]
    cues, shown = [], " "
    for second, line in enumerate(lines):
        timed = line.replace(" ", f"<00:00:0{second}.500><c> ", 1) + "</c>"
        cues += [
            f"00:00:0{second}.000 --> 00:00:0{second}.990 align:start\n{shown}\n{timed}",
            f"00:00:0{second}.990 --> 00:00:0{second + 1}.000 align:start\n{line}\n ",
        ]
        shown = line
    assert speech(read("WEBVTT\n\n" + "\n\n".join(cues))) == list(enumerate(lines))


@given(st.integers(1, 4), st.integers(2, 9), st.booleans())
def test_captions_that_grow_or_slide_are_read_once(step, kept, grows):
    words = [f"w{number}" for number in range(36)]
    ends = range(step, len(words) + 1, step)
    shown = [" ".join(words[0 if grows else max(end - step - kept, 0) : end]) for end in ends]
    assert " ".join(texts(read(srt(*enumerate(shown))))).split() == words


def test_a_speakers_own_repetition_stays():
    lines = ["Is it true?", "Yes.", "Yes.", "I think", "I think so.", "Good.", "Go on."]
    assert texts(read(srt(*enumerate(lines)))) == lines


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ([86_390, 90_000, 360_005], [86_390, 90_000, 360_005]),
        ([86_390, 5, 10], [86_390, 86_405, 86_410]),
        ([10, 5000, 20, 30], [10, 10, 20, 30]),
        ([10, 20, 0, 30], [10, 20, 20, 30]),
    ],
)
def test_times_pass_a_day_and_never_fall(written, expected):
    document = read(srt(*((time, f"cue{time}") for time in written)))
    assert [block.time for block in document.blocks] == expected
    assert document.duration == expected[-1] + 2


@pytest.mark.parametrize(
    ("key", "segment"),
    [
        ("segments", lambda t, s: {"id": 0, "start": t, "end": t + 3, "text": s, "tokens": [1]}),
        ("chunks", lambda t, s: {"timestamp": [t, t + 3], "text": s}),
        (
            "transcription",
            lambda t, s: {"offsets": {"from": t * 1e3, "to": t * 1e3 + 3e3}, "text": s},
        ),
        (None, lambda t, s: {"text": s, "start": t, "duration": 3}),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_whisper_json_in_each_shape(key, segment, indent):
    segments = [segment(time, f" {text}") for time, text in SPEECH]
    whole = {"text": 'a "segments": [', key: segments} if key else segments
    document = read(json.dumps(whole, indent=indent), "-")
    assert (document.format, speech(document), document.duration) == ("whisper", SPEECH, 72)
    assert [json.loads(document.source[b.start : b.end]) for b in document.blocks] == segments


@pytest.mark.parametrize(
    "layout",
    [
        "[00:{0}] {1}\n",
        "{0} {1}\n",
        "{0} - {1}\r\n",
        "{0}\n{1}\n",
        "**({0})** {1}\n\n",
        "[{0}.000 --> {0}.900]  {1}\n",
        "0:{0}.000,0:{0}.900\n{1}\n\n",
        "Speaker 1  {0}\n{1}\n\n",
        "Ada Byron ({0}):\n{1}\n\n",
        "[{0}] Ada: {1}\n",
        "[{0}] {1} ",
    ],
)
def test_text_with_time_stamps(layout):
    cues = {"00:02": "We meet at 10:30 today.", "00:45": "Bees dance.", "12:00": "Honey keeps."}
    document = read("".join(layout.format(*cue) for cue in cues.items()), "talk.txt")
    assert document.format == "transcript"
    assert speech(document) == list(zip([2, 45, 720], cues.values(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "9:00 Welcome\n10:30 Talks\n12:00 Lunch\n",
        "1:00 pm Lunch\n2:00 pm Talks\n3:00 pm Tea\n",
        "12:00:01 INFO up\n12:00:02 INFO busy\n12:00:09 INFO down\n",
        "An essay on bees. " * 40 + "\n0:00 Intro\n1:00 Hives\n2:00 Honey\n",
        "Captions look like this:\n\n00:00:01,000 --> 00:00:02,000\nHello\n",
        '{"text": "a record"}',
    ],
)
def test_other_text_with_times_is_no_transcript(text):
    assert sniff(text) is None


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.srt", SRT.replace("00:00:08,000", "00:0x"), "line 7: cannot read the times"),
        ("a.srt", "Only prose.", "has no time stamps"),
        ("a.json", '{"segments": [\n{"start": 1,', "line 2: is not valid JSON"),
        ("a.json", '{"text": "no times"}', 'no list of "segments"'),
        ("a.json", '{"segments": [{"start": NaN, "text": "a"}]}', "segment 1 needs"),
        ("a.json", '{"segments": [{"start": 1, "text": null}]}', "segment 1 needs"),
        ("a.json", '{"a":' * 50_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_bad_captions_get_one_clear_line(name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)
