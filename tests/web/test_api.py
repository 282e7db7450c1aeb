import base64
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openai
import pytest
from support import word
from support.serving import PARAGRAPHS, SHORT, captions


def test_a_text_gets_what_the_command_prints(server, run):
    text = "😀 " + SHORT.replace("\n", "\r\n")
    printed = run("outline", "--format", "json", "--sections", 3, stdin=text)
    reply = server.post("/api/outline", {"text": text, "sections": 3}).json
    assert reply == json.loads(printed.text)
    assert len(reply["sections"]) == 3
    assert reply["sections"][-1]["end"] == len(text)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("notes.txt", SHORT.encode("utf-16")),
        ("talk.srt", captions().encode()),
        ("report.docx", word.docx(*map(word.paragraph, PARAGRAPHS[:4]))),
    ],
    ids=["utf-16", "captions", "word"],
)
def test_an_upload_gets_what_the_library_gives(server, model, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    expected = model.outline(tmp_path / name, sections=2).to_dict()
    assert server.upload(name, data, sections=2).json == expected | {"source": name}


def test_from_overrides_an_uploads_name(server):
    reply = server.upload("talk.md", captions().encode(), sections=1, **{"from": "srt"})
    assert reply.json["sections"][0]["end_time"] == 90


def test_an_unreadable_upload_is_named(server):
    reply = server.upload("report.docx", b"PK\x03\x04 and no more")
    assert reply.status == 422
    assert reply.error["message"].startswith("report.docx: ")


def test_titles(server, model):
    texts = [*PARAGRAPHS[:2], "ok"]
    expected = model.title(texts, style="headline", max_chars=40)
    options = {"style": "headline", "max_chars": 40}
    assert expected[0]
    assert server.post("/api/title", {"texts": texts, **options}).json == {"titles": expected}
    assert server.post("/api/title", {"text": texts[0], **options}).json == {"title": expected[0]}
    assert server.post("/api/title", {"text": ""}).json == {"title": ""}
    assert server.post("/api/title", {"texts": []}).json == {"titles": []}


def test_suggestions_come_with_their_evidence(server, model):
    reply = server.post("/api/title", {"text": PARAGRAPHS[0], "n": 3}).json
    [expected] = model.suggest([PARAGRAPHS[0]], 3)
    assert reply["title"] == expected[0].text
    assert [(s["text"], tuple(map(tuple, s["evidence"]))) for s in reply["suggestions"]] == [
        (title.text, title.evidence) for title in expected
    ]


@pytest.mark.parametrize("space", ["role", "topic"])
def test_vectors_are_the_librarys_however_many(server, model, space):
    texts = ["", *(f"Item {number} of the list" for number in range(40))]
    reply = server.post("/api/embed", {"texts": texts, "space": space}).json
    assert np.array_equal(np.float32(reply["embeddings"]), model.embed(texts, space))


@pytest.mark.parametrize("path", ["/api/title", "/api/embed"])
def test_a_request_gets_the_same_bytes_in_any_company(server, path):
    bodies = [{"text": text[: 30 + 40 * i]} for i, text in enumerate(PARAGRAPHS)]
    alone = [server.post(path, body).body for body in bodies]
    with ThreadPoolExecutor(len(bodies)) as pool:
        together = list(pool.map(lambda body: server.post(path, body).body, bodies))
    assert together == alone
    assert len(set(alone)) > 1


def test_health(server, model):
    reply = server.get("/health").json
    assert (reply["status"], reply["model"]) == ("ok", model.fingerprint)


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/api/outline", {}, "text"),
        ("/api/outline", {"text": 3}, "text"),
        ("/api/outline", {"text": "a", "sections": 0}, "sections"),
        ("/api/outline", {"text": "a", "from": "rtf"}, "from"),
        ("/api/outline", {"text": "a", "path": "notes.md"}, "path"),
        ("/api/outline", b'{"text": ', "body"),
        ("/api/title", b'{"text": ', "body"),
        ("/api/title", b'{"text": "caf\xe9"}', "body"),
        ("/api/title", b"[" * 5000, "body"),
        ("/api/title", [], "body"),
        ("/api/title", {"text": "\ud83d"}, "text"),
        ("/api/title", {"text": "a", "n": "3"}, "n"),
        ("/api/title", {"text": "a", "style": "poem"}, "style"),
        ("/api/embed", {"texts": ["a", None]}, "texts[1]"),
        ("/api/embed", {"texts": [""] * 2049}, "texts"),
        ("/v1/embeddings", {"model": "topic", "input": []}, "input"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_malformed_request_is_told_which_field(server, path, body, field):
    reply = server.post(path, body)
    assert (reply.status, reply.error["param"]) == (400, field)
    assert reply.error["message"].startswith(f"{field}: ")


def test_other_mistakes_are_explained(server):
    assert "text" in server.post("/api/title", {}).error["message"]
    assert server.upload("", None, file="notes.md").error["param"] == "file"
    assert server.upload("a.md", b"Some text", sections="many").error["param"] == "sections"
    as_form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert server.post("/api/title", {"text": "a"}, **as_form).error["param"] == "Content-Type"
    assert server.get("/api/title").status == 405


@pytest.fixture
def client(server):
    direct = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="none", http_client=direct) as client:
        yield client


@pytest.mark.parametrize("space", ["role", "topic"])
def test_the_openai_client_gets_the_models_vectors(client, model, space):
    expected = model.embed(PARAGRAPHS[:2], space)
    for options in ({}, {"encoding_format": "float", "dimensions": expected.shape[1]}):
        reply = client.embeddings.create(model=space, input=PARAGRAPHS[:2], **options)
        assert np.array_equal(np.float32([item.embedding for item in reply.data]), expected)
        assert ([item.index for item in reply.data], reply.model) == ([0, 1], space)
        assert reply.usage.prompt_tokens > len(" ".join(PARAGRAPHS[:2]).split())
    packed = client.embeddings.create(model=space, input=PARAGRAPHS[0], encoding_format="base64")
    assert base64.b64decode(packed.data[0].embedding) == expected[0].astype("<f4").tobytes()


def test_the_openai_client_lists_the_models(client):
    assert {listed.id for listed in client.models.list()} == {"role", "topic"}


@pytest.mark.parametrize("mistake", [{"model": "large"}, {"input": [[1, 2]]}, {"dimensions": 3}])
def test_the_openai_client_understands_refusals(client, mistake):
    with pytest.raises(openai.BadRequestError) as raised:
        client.embeddings.create(**{"model": "topic", "input": "a"} | mistake)
    assert [raised.value.param] == list(mistake)
