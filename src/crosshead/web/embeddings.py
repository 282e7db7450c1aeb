"""/v1: vectors in OpenAI's form, for the clients that speak it."""

import base64
from functools import partial
from typing import Annotated, Any, Literal, get_args

import numpy as np
from fastapi import APIRouter, Request
from pydantic import BaseModel, BeforeValidator, Field

from crosshead.model import Model
from crosshead.outlining.tokens import token_counter
from crosshead.runtime.writer import Space
from crosshead.web.refusals import Refusal
from crosshead.web.schemas import Strict, Text, TextList
from crosshead.web.workers import Operation, Workers


def _as_list(value: Any) -> Any:
    if value == []:
        raise ValueError("give at least one text")
    if isinstance(value, list) and isinstance(value[0], int | list):
        raise ValueError(
            "send text, not another model's token numbers "
            "(in LangChain, set check_embedding_ctx_length=False)"
        )
    return [value] if isinstance(value, str) else value


class EmbeddingsRequest(Strict):
    model: Space
    input: Annotated[TextList, BeforeValidator(_as_list, json_schema_input_type=Text | TextList)]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = Field(None, description="If given, it must be the model's own.")
    user: str | None = Field(None, description="Ignored.")


class Embedding(BaseModel):
    object: Literal["embedding"] = "embedding"
    index: int
    embedding: list[float] | str = Field(description="As base64, little-endian float32.")


class Usage(BaseModel):
    prompt_tokens: int
    total_tokens: int


class EmbeddingsReply(BaseModel):
    object: Literal["list"] = "list"
    data: list[Embedding]
    model: Space
    usage: Usage


class ListedModel(BaseModel):
    object: Literal["model"] = "model"
    id: Space
    created: int = 0
    owned_by: str = "crosshead"


class ModelsReply(BaseModel):
    object: Literal["list"] = "list"
    data: list[ListedModel]


def _spelled(vector: np.ndarray, encoding: str | None) -> list[float] | str:
    if encoding == "base64":
        return base64.b64encode(vector.astype("<f4").tobytes()).decode()
    return vector.tolist()


def routes(model: Model, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["openai"])

    def embed_and_count(space: Space, texts: list[str]) -> list[tuple[np.ndarray, int]]:
        counts = map(token_counter(model.folder), texts)
        return list(zip(model.embed(texts, space=space), counts, strict=True))

    @router.post("/embeddings")
    async def embeddings(request: Request, body: EmbeddingsRequest) -> EmbeddingsReply:
        """Give each input a unit vector, from the model `role` or `topic`."""
        operation = Operation(("embeddings", body.model), partial(embed_and_count, body.model))
        vectors, counts = zip(*await workers.each(request, operation, body.input), strict=True)
        if body.dimensions not in (None, len(vectors[0])):
            cause = f"{body.model} vectors have {len(vectors[0])} and cannot be resized"
            raise Refusal(400, cause, "dimensions")
        return EmbeddingsReply(
            data=[
                Embedding(index=index, embedding=_spelled(vector, body.encoding_format))
                for index, vector in enumerate(vectors)
            ],
            model=body.model,
            usage=Usage(prompt_tokens=sum(counts), total_tokens=sum(counts)),
        )

    @router.get("/models")
    async def models() -> ModelsReply:
        """List the names that `model` takes."""
        return ModelsReply(data=[ListedModel(id=space) for space in get_args(Space)])

    return router
