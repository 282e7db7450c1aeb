"""The application: the page, the routes, and the guard in front of them."""

from importlib import metadata, resources
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI, Response

from crosshead.model import Model
from crosshead.web import api, editor, embeddings
from crosshead.web.guards import Guard
from crosshead.web.refusals import HANDLERS, ErrorReply, Refusal
from crosshead.web.schemas import HealthReply
from crosshead.web.settings import Settings
from crosshead.web.workers import Workers

# Stated here because the system's own table can call .js plain text, which a browser won't run.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorReply, "description": "The request is refused; the message says why."}
}


def create_app(model: Model, settings: Settings) -> FastAPI:
    app = FastAPI(
        title="crosshead",
        summary="Gives any text its headings.",
        version=metadata.version("crosshead"),
        docs_url=None,  # these two pages load their scripts from the network
        redoc_url=None,
        redirect_slashes=False,
        responses=_ERRORS,
        exception_handlers=HANDLERS,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, settings=settings)
    workers = Workers()
    for module in (api, embeddings, editor):
        app.include_router(module.routes(model, workers))
    fingerprint = model.fingerprint

    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> HealthReply:
        """Answers at once, however busy the model is."""
        return HealthReply(
            status="ok", version=app.version, model=fingerprint, max_bytes=settings.max_bytes
        )

    _add_page(app)
    if settings.token:
        _describe_token(app.openapi())
    return app


def _add_page(app: FastAPI) -> None:
    """The files are read now, so that no request ever leads to the file system."""
    files = {
        file.name: (file.read_bytes(), media_type)
        for file in resources.files("crosshead.web").joinpath("static").iterdir()
        if (media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix))
    }

    @app.api_route("/static/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in files:
            raise Refusal(404, "Not Found")
        content, media_type = files[name]
        return Response(content, media_type=media_type)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return await static("index.html")


def _describe_token(description: dict[str, Any]) -> None:
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for operations in description["paths"].values():
        if "post" in operations:
            operations["post"]["security"] = [{"token": []}]
