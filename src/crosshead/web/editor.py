"""/editor: what the page calls. The server keeps nothing, so each call carries the file."""

import base64
from typing import Annotated, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from crosshead import formats
from crosshead.document import Document, Section
from crosshead.errors import InputError
from crosshead.model import Model
from crosshead.outlining.result import Outline
from crosshead.progress import Progress
from crosshead.web import editing, notices
from crosshead.web.refusals import Refusal
from crosshead.web.schemas import Strict
from crosshead.web.workers import Workers


class File(Strict):
    name: str = Field(max_length=1000)
    data: str = Field(description="Its bytes, in base64.")

    def read(self) -> Document:
        try:
            data = base64.b64decode(self.data, validate=True)
        except ValueError:
            raise Refusal(400, "not valid base64", "file.data") from None
        document = formats.read(data, self.name)
        if not document.blocks:
            raise InputError(self.name, "has no text to give headings to")
        return document


class OpenRequest(Strict):
    file: File


class NewSection(Strict):
    start: int = Field(ge=0)
    heading: Annotated[str, Field(max_length=300)] | None = Field(description="null: name it.")


class NameRequest(OpenRequest):
    sections: list[NewSection] = Field(max_length=100_000, fail_fast=True)

    def outline(self, model: Model, progress: Progress) -> Outline:
        headings = {section.start: section.heading for section in self.sections}
        return editing.edited_outline(model, self.file.read(), headings, progress)


class ExportRequest(NameRequest):
    format: Literal["same", "markdown", "youtube"]


class NameReply(BaseModel):
    sections: list[Section]


class OpenReply(NameReply):
    pieces: list[editing.Piece]
    plans: list[list[int]] = Field(description="The cuts for each step of the slider.")
    plan: int
    notices: list[str]
    timed: bool
    download_name: str


class ExportReply(BaseModel):
    data: str = Field(description="The file's bytes, in base64.")
    notices: list[str]


def routes(model: Model, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/editor", tags=["page"])

    @router.post("/open")
    async def open_file(request: Request, body: OpenRequest) -> OpenReply:
        """Read a file, outline it, and list where else it can be cut."""

        def job(progress: Progress) -> OpenReply:
            with notices.collected() as heard:
                document = body.file.read()
                outline = model.outline(document, progress=progress)
            plans, plan = editing.slider_plans(model, outline)
            return OpenReply(
                sections=list(outline.sections),
                pieces=editing.pieces_of(document, set().union(*plans)),
                plans=plans,
                plan=plan,
                notices=[*heard, *(f"{document.name}: {notice}" for notice in outline.notices)],
                timed=document.format in formats.CAPTIONS,
                download_name=editing.download_name(document),
            )

        return await workers.alone(request, len(body.file.data), job)

    @router.post("/name")
    async def name_sections(request: Request, body: NameRequest) -> NameReply:
        """Divide a file at the given offsets, and name the sections that have no heading yet."""

        def job(progress: Progress) -> NameReply:
            return NameReply(sections=list(body.outline(model, progress).sections))

        return await workers.alone(request, len(body.file.data), job)

    @router.post("/export")
    async def export(request: Request, body: ExportRequest) -> ExportReply:
        """Write the given headings into a file."""

        def job(progress: Progress) -> ExportReply:
            outline = body.outline(model, progress)
            with notices.collected() as heard:
                if body.format == "same":
                    data = outline.to_bytes()
                else:
                    data = outline.render(body.format).encode()
            return ExportReply(data=base64.b64encode(data).decode(), notices=heard)

        return await workers.alone(request, len(body.file.data), job)

    return router
