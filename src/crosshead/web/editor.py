"""/editor: what the page calls. The server keeps nothing, so each call carries the file."""

import base64
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Request
from pydantic import AfterValidator, BaseModel, Field

from crosshead import formats
from crosshead.document import Section
from crosshead.errors import InputError
from crosshead.model import Model
from crosshead.progress import Progress
from crosshead.web import notices
from crosshead.web.editing import EditedDocument, Layout, one_line
from crosshead.web.refusals import Refusal
from crosshead.web.rows import EditedRows
from crosshead.web.schemas import Strict
from crosshead.web.workers import Workers

Heading = Annotated[str, Field(max_length=1000), AfterValidator(one_line)]


class File(Strict):
    name: str = Field(max_length=1000)
    data: str = Field(description="Its bytes, in base64.")

    def read(self) -> EditedDocument | EditedRows:
        try:
            data = base64.b64decode(self.data, validate=True)
        except ValueError:
            raise Refusal(400, "not valid base64", "file.data") from None
        edited = EditedRows.read(data, self.name) or EditedDocument(formats.read(data, self.name))
        if not edited.document.blocks:
            raise InputError(self.name, "has no text to give headings to")
        return edited


class OpenRequest(Strict):
    file: File


class NewSection(Strict):
    start: int = Field(ge=0)
    heading: Heading | None = Field(description="null asks the model for one.")


class NameRequest(OpenRequest):
    sections: list[NewSection] = Field(max_length=100_000, fail_fast=True)

    @property
    def headings(self) -> dict[int, str | None]:
        return {section.start: section.heading for section in self.sections}


class ExportRequest(NameRequest):
    format: Literal["same", "markdown", "youtube"]


class NameReply(BaseModel):
    sections: tuple[Section, ...]


class ExportReply(BaseModel):
    data: str = Field(description="The file's bytes, in base64.")
    notices: list[str]


def routes(model: Model, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/editor", tags=["page"])

    @router.post("/open")
    async def open_file(request: Request, body: OpenRequest) -> Layout:
        """Read a file, outline it, and list where else it can be cut."""

        def job(progress: Progress) -> Layout:
            with notices.collected() as heard:
                edited = body.file.read()
            layout = edited.lay_out(model, progress)
            return replace(layout, notices=(*heard, *layout.notices))

        return await workers.alone(request, len(body.file.data), job)

    @router.post("/name")
    async def name_sections(request: Request, body: NameRequest) -> NameReply:
        """Divide a file at the given offsets, and name the sections that have no heading yet."""

        def job(progress: Progress) -> NameReply:
            outline = body.file.read().outline(model, body.headings, progress)
            return NameReply(sections=outline.sections)

        return await workers.alone(request, len(body.file.data), job)

    @router.post("/export")
    async def export(request: Request, body: ExportRequest) -> ExportReply:
        """Write the given headings into a file."""

        def job(progress: Progress) -> ExportReply:
            edited = body.file.read()
            outline = edited.outline(model, body.headings, progress)
            with notices.collected() as heard:
                if body.format == "same":
                    data = edited.write(outline)
                else:
                    data = outline.render(body.format).encode()
            return ExportReply(data=base64.b64encode(data).decode(), notices=heard)

        return await workers.alone(request, len(body.file.data), job)

    return router
