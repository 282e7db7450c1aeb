import logging
import tempfile

import pytest
from support.serving import PARAGRAPHS, captions, packed, serving

from crosshead.errors import CrossheadError
from crosshead.web.app import create_app
from crosshead.web.settings import Settings

HELLO = {"text": "hello"}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_names_are_ours(server, host):
    assert server.get("/health", Host=host).status == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "192.0.2.1", "[", ""])
def test_other_names_are_refused(server, host):
    reply = server.get("/", Host=host)
    assert (reply.status, reply.error["param"]) == (403, "Host")


def test_only_our_own_page_may_call(server):
    assert server.post("/api/title", HELLO, Origin=server.url).status == 200
    for origin in ("https://other.example", "http://127.0.0.1:1", "null"):
        reply = server.post("/api/title", HELLO, Origin=origin)
        assert (reply.status, reply.error["param"]) == (403, "Origin")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "notes.example"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(CrossheadError, match="needs a token"):
        Settings(host=host, token="")


def test_a_server_for_other_machines(model):
    settings = Settings(host="192.0.2.1", token="sesame", allowed_hosts=("Notes.example",))
    with serving(model, create_app(model, settings)) as server:  # which listens on loopback
        for given in ({}, {"Authorization": "Bearer sésame"}, {"Authorization": "sesame"}):
            reply = server.post("/api/title", HELLO, **given)
            assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
        hosts = {"notes.example": 200, "192.0.2.7:80": 200, "other.example": 403}
        for host, status in hosts.items():
            reply = server.post("/api/title", HELLO, Authorization="Bearer sesame", Host=host)
            assert reply.status == status
        assert server.get("/health").status == 200
        assert server.get("/openapi.json").json["paths"]["/api/title"]["post"]["security"]


def test_too_large_a_body_gets_413_whether_announced_or_not(model):
    with serving(model, max_bytes=1000) as server:
        assert server.post("/api/title", b'{"text": "a"}'.ljust(1000)).status == 200
        assert server.post("/api/title", b'{"text": "a"}'.ljust(1001)).status == 413
        assert server.post("/api/title", b" " * 30_000_000, Connection="close").status == 413
        in_chunks = server.send("POST", "/api/outline", iter([b" " * 600] * 2))
        assert (in_chunks.status, in_chunks.error["param"]) == (413, "body")


def test_a_full_queue_gets_429_until_there_is_room(model):
    with serving(model, max_queue=1) as server:
        with server.unfinished("/api/title", HELLO) as finish:
            reply = server.post("/api/title", HELLO)
            assert (reply.status, reply.headers["Retry-After"]) == (429, "1")
            assert server.get("/health").status == 200
            assert finish().status == 200
        assert server.post("/api/title", HELLO).status == 200


def test_a_stalled_upload_loses_its_place(model):
    with (
        serving(model, stall_seconds=0.05) as server,
        server.unfinished("/api/title", HELLO) as finish,
    ):
        assert finish(b"").status == 408


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/health", "/missing"])
def test_every_reply_carries_the_content_security_policy(server, path):
    headers = server.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_a_path_is_only_ever_text(server, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text(PARAGRAPHS[0])
    for text in (str(path), path.as_uri()):
        assert server.post("/api/outline", {"text": text}).json["sections"][-1]["end"] == len(text)
    assert server.upload(path, b"Hello").json["sections"][-1]["end"] == len("Hello")
    assert server.get("/static/..%2Fapp.py").status == 404


def test_a_large_upload_never_touches_the_disk(server, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    page = f"<!doctype html><!--{' ' * 2_000_000}--><p>{PARAGRAPHS[0]}</p>"
    assert server.upload("page.html", page.encode()).status == 200


def test_notices_go_to_the_user_and_not_to_the_log(server, caplog):
    caplog.set_level(logging.DEBUG, "crosshead")
    body = {"file": packed("private.srt", captions(2)), "sections": [], "format": "youtube"}
    [notice] = server.post("/editor/export", body).json["notices"]
    assert notice.startswith("private.srt: ")
    assert not caplog.records


def test_a_failure_is_logged_without_the_text(model, caplog):
    app = create_app(model, Settings())

    @app.get("/number")
    async def number(text: str) -> int:
        return int(text)

    with serving(model, app) as server:
        assert server.get("/number?text=private").status == 500
    assert "ValueError" in caplog.text
    assert "private" not in caplog.text
