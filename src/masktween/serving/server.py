"""The routes, which are those of `mlflow models serve`."""

import asyncio
import threading

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.requests import ClientDisconnect

from masktween.errors import InputError
from masktween.registry import messages
from masktween.registry.messages import MAX_BYTES, TooLargeError
from masktween.serving.following import Follower, Loaded
from masktween.settings import explained

_AT_WORK, _IN_MEMORY = 2, 16  # requests; each fill has threads of its own, and the rest wait unread
_PATIENCE = 60  # seconds for a body to arrive


class _Inputs(BaseModel):
    inputs: list[messages.Request] = Field(min_length=1, max_length=100)


class _Predictions(BaseModel):
    predictions: list[messages.Answer]


def application(follower: Follower) -> FastAPI:
    app = FastAPI(openapi_url=None)
    at_work, in_memory = asyncio.Semaphore(_AT_WORK), asyncio.Semaphore(_IN_MEMORY)

    @app.get("/ping")
    @app.get("/health")
    async def health() -> dict[str, str]:
        loaded = follower.current
        return {"model": loaded.filler.name, "version": loaded.version}

    @app.post("/invocations")
    async def invocations(request: Request) -> Response:
        async with in_memory:
            try:
                body = await asyncio.wait_for(_body(request), _PATIENCE)
            except (TimeoutError, ClientDisconnect):
                return _refusal(408, f"the request did not arrive within {_PATIENCE} s")
            if body is None:
                limit = f"the limit of {MAX_BYTES >> 20} MiB"
                return _refusal(413, f"the request is past {limit}; send the clip in parts")
            async with at_work:
                return await run_in_threadpool(_answer, follower.current, body)

    return app


async def _body(request: Request) -> bytearray | None:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            return None
    return body


def _answer(loaded: Loaded, body: bytearray) -> Response:
    try:
        requests = _Inputs.model_validate_json(body).inputs
        messages.check_size(requests)
        answers = [messages.answered(loaded.filler, one, loaded.version) for one in requests]
    except ValidationError as error:
        return _refusal(400, explained(error))
    except InputError as error:
        return _refusal(413 if isinstance(error, TooLargeError) else 400, str(error))
    return Response(
        _Predictions(predictions=answers).model_dump_json(), media_type="application/json"
    )


def _refusal(status: int, cause: str) -> Response:
    return JSONResponse({"error_code": "BAD_REQUEST", "message": cause}, status)


def serve(follower: Follower, host: str, port: int, poll: float) -> None:
    """Until a signal stops it, after the requests that are under way."""
    stopped = threading.Event()
    threading.Thread(target=follower.follow, args=(poll, stopped), daemon=True).start()
    try:
        uvicorn.run(application(follower), host=host, port=port, access_log=False)
    finally:
        stopped.set()
