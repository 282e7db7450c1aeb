"""On one real local Ray, which the commands find running and share."""

import dataclasses
import os
import signal
import socket
from collections import defaultdict
from pathlib import Path

import psutil
import pytest
from support.tickets import HANDBOOK, TEXTS, write_records

from crosshead.collection import runners
from crosshead.collection.ray_session import LOCAL, ray_session
from crosshead.errors import ModelError


def test_an_address_that_does_not_answer_gets_one_line(run):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = run("title", "--ray", f"127.0.0.1:{unused.getsockname()[1]}", stdin=TEXTS[0])
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert "cannot join Ray at 127.0.0.1" in result.err


@pytest.fixture(scope="class")
def local_ray():
    with ray_session(LOCAL):
        yield


@pytest.mark.usefixtures("local_ray")
@pytest.mark.filterwarnings("ignore::DeprecationWarning:ray.*")
class TestOnLocalRay:
    def test_it_is_on_loopback_and_has_no_process_that_reports_usage(self):
        import ray

        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        commands = [" ".join(child.cmdline()) for child in psutil.Process().children()]
        assert any("raylet" in command for command in commands)
        assert not any("UsageStatsHead" in command for command in commands)

    def test_title_equals_the_plain_run_up_to_a_broken_record(self, run):
        file = write_records(Path("in.jsonl"), TEXTS[:6])
        file.write_text(file.read_text() + '{"text": null, "id": [1, "a"]}\n{broken\n')
        plain = run("title", file)
        assert (plain.status, plain.text.count("\n")) == (1, 7)
        assert run("title", "--ray", file) == plain

    def test_embed_equals_the_plain_run(self, run, monkeypatch):
        monkeypatch.setattr(runners, "BATCH_ITEMS", 4)
        Path("a.md").write_text(HANDBOOK)
        files = (write_records(Path("in.jsonl")), "a.md")
        assert run("embed", *files, "-o", "plain.npy").status == 0
        assert run("embed", *files, "-o", "ray.npy", "--ray").status == 0
        assert Path("ray.npy").read_bytes() == Path("plain.npy").read_bytes()

    def test_outline_equals_the_plain_run_with_a_bad_file_among_the_good(self, run):
        Path("docs").mkdir()
        Path("docs/a.txt").write_text("\n\n".join(TEXTS))
        Path("docs/b.docx").write_bytes(b"PK\x03\x04")
        Path("docs/c.md").write_text(HANDBOOK)
        plain = run("outline", "docs", "--format", "json")
        assert (plain.status, plain.text.count("\n")) == (1, 2)
        assert run("outline", "docs", "--format", "json", "--ray") == plain

    def test_a_killed_worker_loses_and_doubles_nothing(self, model, tmp_path):
        killed = tmp_path / "killed"

        def job(model, text):
            if text == TEXTS[9] and not killed.exists():
                killed.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)
            model.jobs_done = getattr(model, "jobs_done", 0) + 1
            return text, model.title(text), os.getpid(), model.jobs_done

        with runners.open_runner(None, 1, LOCAL) as runner:
            results = list(runner(job, TEXTS))
        assert killed.exists()
        assert [result[:2] for result in results] == [*zip(TEXTS, model.title(TEXTS), strict=True)]
        counts = defaultdict(list)
        for _, _, worker, jobs_done in results:
            counts[worker].append(jobs_done)
        # A model that was loaded again would count from 1 again.
        assert all(len(set(seen)) == len(seen) for seen in counts.values())

    def test_a_worker_with_another_model_is_refused(self):
        with runners.open_runner(None, 1, LOCAL) as runner:
            mismatched = dataclasses.replace(runner, fingerprint="another")
            with pytest.raises(ModelError, match="same model on every node"):
                list(mismatched(lambda model, text: text, ["a"]))
