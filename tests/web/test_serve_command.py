import re
import signal
import socket
import subprocess
import sys
import time

from support.serving import PATIENCE, SHORT, Client


def wait_until_closed(port):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.05)
    raise TimeoutError("the server still takes connections")


def test_sigterm_finishes_what_is_in_flight_and_nothing_is_logged():
    command = [sys.executable, "-m", "crosshead", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            found = re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline().decode())
            server = Client(found[0])
            foreign = "Исландия е островна държава в северната част на Атлантическия океан."
            assert server.post("/api/title?private", {"text": foreign}).json == {"title": ""}
            assert server.upload("private.pdf", b"%PDF-1.4 private").status == 422
            with server.unfinished("/api/outline", {"text": SHORT, "sections": 2}) as finish:
                process.send_signal(signal.SIGTERM)
                wait_until_closed(int(found[1]))
                assert len(finish().json["sections"]) == 2
            assert process.wait(PATIENCE) == 0
            assert process.stdout.read() == b""
        finally:
            process.kill()


def test_a_port_in_use_gets_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = run("serve", "--port", port)
    [line] = result.err.splitlines()
    assert result.status == 1
    assert f"port {port} on 127.0.0.1 is already in use" in line


def test_another_address_without_a_token_gets_one_line(run, monkeypatch):
    monkeypatch.delenv("CROSSHEAD_TOKEN", raising=False)
    result = run("serve", "--host", "192.0.2.1")
    [line] = result.err.splitlines()
    assert result.status == 1
    assert "CROSSHEAD_TOKEN" in line


def test_a_missing_model_is_reported_before_serving(run, tmp_path):
    result = run("serve", "--port", 0, "--model", tmp_path)
    [line] = result.err.splitlines()
    assert result.status == 1
    assert str(tmp_path) in line
