"""How the server says no: one shape for every error, the one that OpenAI's clients read."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request

from crosshead.errors import CrossheadError

_FAULTS_NAMED = 3


class Problem(BaseModel):
    message: str = Field(description="What is wrong, in one line.")
    type: str = Field(description="The status in words, such as bad_request.")
    param: str | None = Field(description="The field or header at fault, if there is one.")


class ErrorReply(BaseModel):
    error: Problem


class Refusal(Exception):
    """A request that is answered with an error."""

    def __init__(
        self,
        status: int,
        cause: str,
        field: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(f"{field}: {cause}" if field else cause)
        self.status, self.field, self.headers = status, field, headers

    def response(self) -> JSONResponse:
        kind = HTTPStatus(self.status).phrase.lower().replace(" ", "_")
        problem = Problem(message=_encodable(str(self)), type=kind, param=self.field)
        return JSONResponse(ErrorReply(error=problem).model_dump(), self.status, self.headers)


def malformed(faults: Sequence[Mapping[str, Any]], skip: int = 0) -> Refusal:
    """One line for pydantic's `faults`, less the first `skip` steps of each location."""
    if faults[0]["type"] == "json_invalid":
        return Refusal(400, f"not valid JSON ({faults[0]['ctx']['error']})", "body")
    (field, cause), *others = (
        (_field(fault["loc"][skip:]), fault["msg"].removeprefix("Value error, "))
        for fault in faults[:_FAULTS_NAMED]
    )
    return Refusal(400, "; ".join([cause, *map(": ".join, others)]), field)


def _field(location: Sequence[int | str]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step:.60}" for step in location)
    return _encodable("".join(steps).lstrip(".")) or "body"


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair


async def _answer(request: Request, error: Exception) -> JSONResponse:
    match error:
        case Refusal():
            refusal = error
        case RequestValidationError(body=bytes()):
            refusal = Refusal(415, "send the body as application/json", "Content-Type")
        case RequestValidationError():
            refusal = malformed(error.errors(), skip=1)
        case HTTPException(status_code=400):
            refusal = Refusal(400, "not valid JSON in UTF-8, or nested too deeply", "body")
        case HTTPException():
            refusal = Refusal(error.status_code, error.detail, headers=error.headers)
        case _:
            refusal = Refusal(422, str(error))
    return refusal.response()


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (Refusal, RequestValidationError, HTTPException, CrossheadError), _answer
)
