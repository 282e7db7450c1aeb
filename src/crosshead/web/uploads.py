"""The body of /api/outline, which is JSON or an uploaded file."""

import sys
from typing import Any

from pydantic import ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from crosshead.web.refusals import Refusal, malformed
from crosshead.web.schemas import OutlineText, OutlineUpload

DESCRIPTION = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": OutlineText.model_json_schema()},
            "multipart/form-data": {"schema": OutlineUpload.model_json_schema()},
        },
    }
}


class _InMemoryParser(MultiPartParser):
    spool_max_size = sys.maxsize  # an upload never touches the disk


async def read_body(request: Request) -> tuple[OutlineText | OutlineUpload, str]:
    """The request's fields, and the name of its file."""
    try:
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return await _read_upload(request)
        return OutlineText.model_validate_json(await request.body()), "-"
    except ValidationError as error:
        raise malformed(error.errors()) from None


async def _read_upload(request: Request) -> tuple[OutlineUpload, str]:
    parser = _InMemoryParser(request.headers, request.stream(), max_files=1, max_fields=16)
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise Refusal(400, f"not a valid form with one file ({error})", "body") from None
    upload = form.get("file")
    if not isinstance(upload, UploadFile):
        cause = "upload the document itself under this name, as in curl -F file=@notes.md"
        raise Refusal(400, cause, "file")
    fields: dict[str, Any] = {key: value for key, value in form.items() if value != ""}
    fields["file"] = await upload.read()
    await form.close()
    return OutlineUpload.model_validate(fields, strict=False), upload.filename or "-"
