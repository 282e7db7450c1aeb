import pytest
import schemathesis
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from support.serving import packed

OPERATIONS = {
    ("/api/outline", "post"),
    ("/api/title", "post"),
    ("/api/embed", "post"),
    ("/v1/embeddings", "post"),
    ("/editor/open", "post"),
    ("/editor/name", "post"),
    ("/editor/export", "post"),
}


@pytest.fixture(scope="module")
def description(server):
    return server.get("/openapi.json").json


def test_every_described_operation_is_tried(description):
    described = {(path, method) for path, each in description["paths"].items() for method in each}
    assert described == OPERATIONS | {("/health", "get"), ("/v1/models", "get")}


@pytest.mark.parametrize(("path", "method"), sorted(OPERATIONS))
def test_schemathesis_finds_no_server_error(server, description, path, method):
    operation = schemathesis.openapi.from_dict(description)[path][method]
    cases = st.one_of(operation.as_strategy(mode) for mode in schemathesis.GenerationMode)

    @seed(1)
    @settings(max_examples=25, phases=[Phase.generate])
    @given(cases)
    def check(case):
        match case.body:  # random text is seldom base64, and would never reach the readers
            case {"file": {"name": str(name), "data": str(text)}} if text:
                case.body["file"] = packed(name, text.encode(errors="replace"))
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        case.call_and_validate(base_url=server.url, checks=checks)

    check()
