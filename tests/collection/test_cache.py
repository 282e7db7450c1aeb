import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from support.tickets import HANDBOOK

import crosshead
from crosshead.collection.cache import KEEP_DAYS, Cache, default_path
from crosshead.collection.search import Searcher

WRITER = """
import sys
from pathlib import Path
from crosshead.collection.cache import Cache
cache = Cache(Path("cache.db"))
for number in range(int(sys.argv[1])):
    cache.put({b"%d" % number: b"%d" % number * 20000})
    print(number, flush=True)
"""


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def sections_embedded(model):
    totals = [0]

    def progress(done, total):
        totals.append(total)

    Searcher(model, cache=Path("cache.db"), progress=progress).search("soil", [Path("a.md")])
    return sum(totals[2:])  # after the one report for the file


@pytest.fixture
def search(run):
    Path("a.md").write_text(HANDBOOK)
    return lambda *options: run("search", "soil", "a.md", *options)


def test_only_what_changed_is_worked_out_again(model):
    Path("a.md").write_text(HANDBOOK)
    assert sections_embedded(model) == 3
    stored = Path("cache.db").read_bytes()
    assert sections_embedded(model) == 0
    assert Path("cache.db").read_bytes() == stored
    Path("a.md").write_text(HANDBOOK.replace("Jupiter", "Zeus"))
    assert sections_embedded(model) == 1


def test_another_model_shares_nothing(model):
    Path("a.md").write_text(HANDBOOK)
    config = shutil.copytree(model.folder, Path("other")) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"preset": "other"}))
    assert (sections_embedded(model), sections_embedded(crosshead.load("other"))) == (3, 3)


def test_the_cache_is_private(search):
    search()
    assert default_path().stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("keep", [0, 100, 5000])
def test_a_damaged_cache_is_started_anew(search, keep):
    sound = search()
    data = default_path().read_bytes()
    default_path().write_bytes(data[:keep] + b"\xff" * (len(data) - keep))
    again = search()
    assert (again.status, again.out) == (0, sound.out)
    assert "damaged" in again.err
    assert search().err == ""


def test_a_damaged_entry_is_made_again(search):
    sound = search()
    sql(default_path(), "UPDATE entries SET value = x'00'")
    assert search().out == sound.out


def test_a_newer_cache_is_refused_by_name(search):
    search()
    sql(default_path(), "PRAGMA user_version = 99")
    result = search()
    assert result.status == 1
    assert "search.sqlite: has format version 99" in result.err


def test_a_file_that_is_not_a_cache_is_left_alone(search):
    sql("mine.db", "CREATE TABLE entries (x)")
    for name in ("mine.db", "a.md"):
        before = Path(name).read_bytes()
        assert "is not a crosshead cache" in search("--cache", name).err
        assert Path(name).read_bytes() == before


def test_a_cache_that_cannot_be_written_is_only_a_notice(search):
    result = search("--cache", "a.md/cache.db")
    assert (result.status, result.out) == (0, search().out)
    assert "without a cache" in result.err


def test_what_is_not_used_is_forgotten():
    with contextlib.closing(Cache(Path("cache.db"))) as cache:
        cache.put({b"used": b"1", b"unused": b"2"})
        sql("cache.db", f"UPDATE entries SET used = used - {KEEP_DAYS + 1}")
        cache.get([b"used"])
        cache.forget_unused()
        assert cache.get([b"used", b"unused"]) == {b"used": b"1"}


def test_runs_at_once_and_a_killed_one_leave_it_sound():
    def start(count):
        command = [sys.executable, "-c", WRITER, str(count)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    doomed, others = start(2000), [start(20), start(20)]
    try:
        for _ in range(30):
            doomed.stdout.readline()
    finally:
        doomed.kill()
    assert [process.communicate()[1] for process in (doomed, *others)] == [b""] * 3
    assert sql("cache.db", "PRAGMA integrity_check") == [("ok",)]
    expected = {b"%d" % number: b"%d" % number * 20000 for number in range(30)}
    with contextlib.closing(Cache(Path("cache.db"))) as cache:
        assert cache.get(list(expected)) == expected
