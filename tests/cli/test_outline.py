import gzip
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support.typed import BEES, ESSAY, PARAGRAPHS, WALL, added_lines

from crosshead.outlining.tokens import token_counter

SRT = "".join(
    f"{n + 1}\n00:{n:02}:00,000 --> 00:{n:02}:59,000\n{sentence}\n\n"
    for n, sentence in enumerate(re.split(r"(?<=\.) ", " ".join(BEES)))
)


@pytest.fixture(autouse=True)
def in_a_folder_of_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs/deep").mkdir(parents=True)
    Path("docs/a.md").write_text(ESSAY)
    Path("docs/deep/b.txt").write_text(WALL)


def headings(text):
    return re.findall(r"(?m)^#+ (.*?)\r?$", text)


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if p.is_file())


def test_standard_input_comes_back_with_headings(run):
    result = run("outline", "--sections", "3", stdin=ESSAY.encode())
    assert (result.status, result.err) == (0, "")
    assert headings("".join(added_lines(ESSAY, result.text))) == headings(result.text) != []


def test_json_has_a_line_for_each_file(run):
    result = run("outline", "docs", "docs/a.md", "--format", "json", "--sections", "3")
    first, second = records(result.text)
    assert (first["source"], second["source"]) == ("docs/a.md", "docs/deep/b.txt")
    starts, ends = ([section[key] for section in second["sections"]] for key in ("start", "end"))
    assert len(starts) == 3
    assert [*starts, len(WALL)] == [0, *ends]


def test_chunks_keep_to_the_limit_of_the_bundled_tokenizer(run):
    chunks = records(run("outline", "docs/a.md", "--format", "chunks", "--max-tokens", "40").text)
    assert list(chunks[0]) == ["source", "headings", "text", "start", "end"]
    assert "".join(chunk["text"] for chunk in chunks) == ESSAY
    assert max(token_counter(None)(chunk["text"]) for chunk in chunks) <= 40


def test_several_files_on_standard_output_are_told_apart(run):
    assert re.findall("(?m)^==> (.*) <==", run("outline", "docs").text) == [
        "docs/a.md",
        "docs/deep/b.txt",
    ]


def test_in_place_keeps_mode_and_encoding_and_leaves_a_finished_file_alone(run):
    path = Path("docs/a.md")
    path.write_bytes(ESSAY.replace("\n", "\r\n").encode("utf-16"))
    path.chmod(0o640)
    expected = run("outline", str(path)).out
    assert run("outline", str(path), "--in-place").out == b""
    assert path.read_bytes() == expected
    assert headings(expected.decode("utf-16"))
    written = path.stat()
    assert written.st_mode & 0o777 == 0o640
    assert run("outline", str(path), "--in-place").status == 0
    assert path.stat().st_ino == written.st_ino


def test_in_place_refuses_captions_and_skips_them_in_a_folder(run):
    Path("docs/talk.srt").write_text(SRT)
    Path("docs/timed.txt").write_text(SRT)
    refused = run("outline", "docs/talk.srt", "--in-place")
    assert refused.status == 1
    assert "talk.srt: --in-place is refused" in refused.err
    skipped = run("outline", "docs", "--in-place")
    assert skipped.status == 0
    assert re.findall(r"(\S+): skipped", skipped.err) == ["docs/talk.srt", "docs/timed.txt"]
    assert Path("docs/talk.srt").read_text() == Path("docs/timed.txt").read_text() == SRT


def test_a_bad_file_is_named_and_stops_no_other(run):
    Path("docs/0.md").write_bytes(b"\0\1\2\3\0")
    result = run("outline", "missing.md", "docs", "-o", "out")
    assert result.status == 1
    assert re.findall(r"(?m)^crosshead: (\S+): ", result.err) == ["missing.md", "docs/0.md"]
    assert files_in("out") == ["a.md", "deep/b.txt"]


def test_an_output_folder_never_loses_a_result_or_is_read_as_input(run):
    Path("docs/a.txt").write_text(BEES[0])
    for _ in range(2):
        assert run("outline", "docs", "--format", "markdown", "-o", "docs/out").status == 0
    assert files_in("docs/out") == ["a.md", "a.txt.md", "deep/b.md"]


def test_json_lines_of_many_files_may_go_into_one(run):
    assert run("outline", "docs", "--format", "json", "-o", "all.jsonl").status == 0
    assert len(records(Path("all.jsonl").read_text())) == 2


def test_an_input_is_not_overwritten_by_another_format(run):
    result = run("outline", "docs/a.md", "--format", "json", "-o", "docs/a.md")
    assert result.status == 1
    assert Path("docs/a.md").read_text() == ESSAY


def test_a_failure_leaves_an_earlier_output_as_it_was(run):
    Path("out.md").write_text("earlier")
    assert run("outline", "missing.md", "-o", "out.md").status == 1
    assert Path("out.md").read_text() == "earlier"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_diff_is_what_in_place_would_do(run):
    Path("docs/a.md").write_bytes(ESSAY.replace("\n", "\r\n").encode("utf-8-sig"))
    paths = [Path("docs/a.md"), Path("docs/deep/b.txt")]
    expected = [run("outline", str(path), "--toc").out for path in paths]
    diff = run("outline", "docs", "--diff", "--toc")
    assert diff.status == 0
    subprocess.run(["git", "apply", "-p0", "--whitespace=nowarn"], input=diff.out, check=True)
    assert [path.read_bytes() for path in paths] == expected
    assert run("outline", "docs", "--diff", "--toc").out == b""


def test_the_hook_fails_on_a_long_stretch_until_it_is_outlined(run):
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    check, mend = (shlex.split(entry)[1:] for entry in re.findall("entry: (.*)", hooks))
    code = "```\n" + "x = 1\n" * 900 + "```"
    Path("long.md").write_text("\n\n".join(["# Short", code, "# Long", *PARAGRAPHS * 4]))
    assert run(*check, "docs").status == 0
    assert run(*check, "docs", "--max-words", "100").status == 1
    failed = run(*check, "long.md")
    assert (failed.status, failed.out) == (1, b"")
    assert re.fullmatch(r"crosshead: long.md, line 908: [\d,]+ words without .*\n", failed.err)
    assert run(*mend, "long.md").status == run(*check, "long.md").status == 0


def test_case_applies_to_new_headings(run):
    Path("a.md").write_text(f"# Some notes on things\n\n{ESSAY}")
    first, *new = headings(run("outline", "a.md", "--case", "title", "--sections", "3").text)
    assert first == "Some notes on things"
    assert new
    assert not [word for word in " ".join(new).split() if len(word) > 4 and word.islower()]


def test_youtube_gets_three_chapters_even_on_one_topic(run):
    chapters = run("outline", "--detail", "low", stdin=SRT.encode()).text.splitlines()
    assert chapters[0].startswith("00:00 ")
    assert len(chapters) >= 3


def test_chapters_need_times(run):
    result = run("outline", "--format", "vtt", stdin=ESSAY.encode())
    assert (result.status, result.out) == (1, b"")
    assert result.err.startswith("crosshead: standard input: has no times")


@pytest.mark.parametrize(
    "arguments",
    [
        "--in-place",
        "docs --in-place -o out",
        "docs --in-place --format json",
        "docs --in-place --diff",
        "docs --sections 2 --detail low",
        "docs --sections 0",
        "docs --toc --format chunks",
        "docs --max-tokens 50",
        "docs --max-words 50",
        "docs --from tex",
        "docs -o one.md",
    ],
)
def test_a_wrong_call_changes_nothing(run, arguments):
    assert run("outline", *arguments.split()).status == 2
    assert files_in(".") == ["docs/a.md", "docs/deep/b.txt"]
    assert Path("docs/a.md").read_text() == ESSAY


def test_in_place_leaves_a_file_of_unknown_kind_alone(run):
    Path("notes.py").write_text(ESSAY)
    refused = run("outline", "notes.py", "--in-place")
    assert (refused.status, Path("notes.py").read_text()) == (1, ESSAY)
    assert "--from text" in refused.err
    assert run("outline", "notes.py", "--in-place", "--from", "text").status == 0
    assert headings(Path("notes.py").read_text())


def test_an_output_name_that_misleads_gets_a_notice(run):
    assert "--format" in run("outline", "docs/a.md", "-o", "a.json").err
    assert not run("outline", "docs/a.md", "-o", "a.md").err


def test_the_output_is_packed_as_its_name_says(run):
    assert run("outline", "docs", "--format", "chunks", "-o", "c.jsonl.gz").status == 0
    assert records(gzip.decompress(Path("c.jsonl.gz").read_bytes()).decode())
