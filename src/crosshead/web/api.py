"""/api: outlines, titles and vectors."""

import dataclasses
from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from crosshead import formats
from crosshead.model import Model
from crosshead.progress import Progress
from crosshead.web import uploads
from crosshead.web.schemas import (
    EmbedReply,
    EmbedRequest,
    OutlineReply,
    OutlineText,
    TitleReply,
    TitleRequest,
    TitlesReply,
)
from crosshead.web.workers import Operation, Workers


def routes(model: Model, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["api"])

    @router.post("/outline", response_model=OutlineReply, openapi_extra=uploads.DESCRIPTION)
    async def outline(request: Request) -> JSONResponse:
        """Find the sections of a text or a file, and name them."""
        body, name = await uploads.read_body(request)
        content = body.text if isinstance(body, OutlineText) else body.file

        def job(progress: Progress) -> JSONResponse:
            if isinstance(content, str):
                document = formats.read_text(content, body.input_format)
            else:
                document = formats.read(content, name, body.input_format)
            options = body.model_dump(include={"sections", "detail", "case"})
            return JSONResponse(model.outline(document, **options, progress=progress).to_dict())

        return await workers.alone(request, len(content), job)

    @router.post("/title", response_model=TitleReply | TitlesReply)
    async def title(request: Request, body: TitleRequest) -> JSONResponse:
        """Write a `title` for `text`, or `titles` for `texts`."""
        suggest = partial(model.suggest, n=body.n or 1, style=body.style, max_chars=body.max_chars)
        operation = Operation(("title", *suggest.keywords.values()), suggest)
        found = await workers.each(request, operation, body.all)
        titles = [suggestions[0].text if suggestions else "" for suggestions in found]
        single = body.text is not None
        reply: dict[str, Any] = {"title": titles[0]} if single else {"titles": titles}
        if body.n:
            listed = [list(map(dataclasses.asdict, suggestions)) for suggestions in found]
            reply["suggestions"] = listed[0] if single else listed
        return JSONResponse(reply)

    @router.post("/embed")
    async def embed(request: Request, body: EmbedRequest) -> EmbedReply:
        """Give each text a unit vector: of what it is about (topic), or what it is for (role)."""
        operation = Operation(
            ("embed", body.space), lambda texts: model.embed(texts, space=body.space).tolist()
        )
        vectors = await workers.each(request, operation, body.all)
        return EmbedReply(space=body.space, embeddings=vectors)

    return router
