"""The web server. Every path begins with a token, which decides whose page it is."""

import asyncio
import json
import logging
import re
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from importlib.resources import files

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from lallo.console.address import LOOPBACK, participant_token
from lallo.console.chart import vowels
from lallo.console.feed import OperatorFeed, ParticipantFeed
from lallo.console.orders import FROM_OPERATOR, FROM_PARTICIPANT, order_for
from lallo.console.scene import Scene
from lallo.errors import LalloError

FRAME_S = 0.05
MAX_REQUEST_BYTES = 4096

_SERVER_LOG = logging.getLogger("uvicorn.error")
_QUIET_FRAMES = 10
"""An empty message after this many tells the page that the console is still there."""
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port: it may be an ssh tunnel's
_SHARED_FILES = ("shared.css", "shared.js")
_PARTICIPANT_FILES = (
    "participant.html",
    "participant.css",
    "participant.js",
    "words.js",
    *_SHARED_FILES,
)
_OPERATOR_FILES = (
    "operator.html",
    "operator.css",
    "operator.js",
    "displays.js",
    "turns.js",
    *_SHARED_FILES,
)
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; media-src data:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@contextmanager
def serving(scene: Scene, listeners: list[socket.socket], token: str) -> Iterator[None]:
    site = _Site(scene, token)
    app = Starlette(routes=[Route("/{path:path}", site.answer, methods=["GET", "POST"])])
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,  # it would hold the token
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=(listeners,), name="console", daemon=True)
    thread.start()
    try:
        yield
    finally:
        # A request that is cut off now, such as the first chart's, is no fault to report.
        _SERVER_LOG.disabled = scene.is_closing = server.should_exit = True
        thread.join()
        _SERVER_LOG.disabled = False


class _Site:
    def __init__(self, scene: Scene, token: str) -> None:
        self._scene, self._token, self._participant_token = scene, token, participant_token(token)

    async def answer(self, request: Request) -> Response:
        response = await self._admit(request)
        response.headers.update(_HEADERS)
        return response

    async def _admit(self, request: Request) -> Response:
        host = request.headers.get("host", "")
        origin = request.headers.get("origin", f"http://{host}")
        address, port = request.scope["server"]
        is_local = address == LOOPBACK
        is_own = _OWN_HOST.fullmatch(host) if is_local else host in (address, f"{address}:{port}")
        if not is_own or origin != f"http://{host}":
            return PlainTextResponse("The console answers only its own page, on this host.", 403)
        given, slash, name = request.path_params["path"].partition("/")
        is_operator, is_participant = (
            secrets.compare_digest(given.encode(), token.encode())
            for token in (self._token, self._participant_token)
        )
        if not ((is_operator and is_local) or is_participant):
            return PlainTextResponse("Open the whole address that lallo printed.", 403)
        if not slash:
            return Response(status_code=307, headers={"Location": f"/{given}/"})
        return await self._route(request, name, is_operator)

    async def _route(self, request: Request, name: str, is_operator: bool) -> Response:
        pages = _OPERATOR_FILES if is_operator else _PARTICIPANT_FILES
        match request.method, name or pages[0]:
            case "POST", "orders":
                return await self._take_order(request, is_operator)
            case "GET", "events":
                feed = (OperatorFeed if is_operator else ParticipantFeed)(self._scene)
                return StreamingResponse(self._events(feed), media_type="text/event-stream")
            case "GET", "vowels" if is_operator:
                return JSONResponse(await run_in_threadpool(vowels, self._scene))
            case "GET", "participant" if is_operator:
                return Response(None, 307, {"Location": f"/{self._participant_token}/"})
            case "GET", file if file in pages:
                content = (files("lallo.console") / file).read_bytes()
                return Response(content, media_type=_MEDIA_TYPES[file.rpartition(".")[2]])
        return PlainTextResponse("There is no such page.", 404)

    async def _events(self, feed: ParticipantFeed) -> AsyncIterator[str]:
        yield "retry: 500\n\n"
        quiet = 0
        while not self._scene.is_closing:
            news, quiet = feed.news(), quiet + 1
            if news or quiet >= _QUIET_FRAMES:
                quiet = 0
                yield f"data: {json.dumps(news)}\n\n"
            await asyncio.sleep(FRAME_S)
        yield f"data: {json.dumps(feed.news())}\n\n"  # why the session ended

    async def _take_order(self, request: Request, is_operator: bool) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                return PlainTextResponse(f"A request has at most {MAX_REQUEST_BYTES} bytes.", 413)
        try:
            asked = (FROM_OPERATOR if is_operator else FROM_PARTICIPANT).validate_json(body)
            self._scene.dispatch.orders.append(order_for(asked, self._scene))
        except ValidationError as error:
            first = error.errors()[0]
            return PlainTextResponse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", 400)
        except LalloError as refusal:
            return PlainTextResponse(str(refusal), 409)
        return Response(status_code=204)
