"""The server. It hears only this machine, and only its own page."""

import os
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    PlainTextResponse,
    Response,
)
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from fewest.app import games, tables
from fewest.app.jobs import Desk, Jobs
from fewest.app.questions import OWN_GAME, Question, TableQuestion, list_parameters
from fewest.app.uploads import KINDS, MAX_UPLOAD, Uploads
from fewest.app.workers import Task
from fewest.games.registry import format_title, make_game
from fewest.model.extras import Look
from fewest.model.problem import make_game_spec
from fewest.render.html import render_template
from fewest.util.arguments import require_choice, require_int
from fewest.util.errors import InputError

T = TypeVar("T")
LOOPBACK, USUAL_PORT = "127.0.0.1", 8731
MAX_QUESTION = 10**6  # bytes
QUICK_TASKS = {
    each.__name__: each
    for each in (
        games.describe,
        games.advise,
        games.follow,
        games.play,
        games.review,
        games.preview,
    )
}
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# A saved page is shown with an origin of its own, so even its scripts cannot ask the server.
FRAMED = "sandbox allow-scripts allow-forms allow-modals; frame-ancestors 'self'"


def guard(app: ASGIApp, port: int) -> ASGIApp:
    """Another site cannot give our Host, even by its own DNS, and its page cannot give our Origin."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, is_own = (
            headers.get("host"),
            headers.get("sec-fetch-site", "none") in ("none", "same-origin"),
        )
        is_arriving = (scope["method"], scope["path"]) == ("GET", "/")  # by a link
        if (
            host in hosts
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and (is_own or is_arriving)
        ):
            await app(scope, receive, send)
        else:
            await PlainTextResponse("fewest answers only its own page.", 403)(scope, receive, send)

    return guarded


class App:
    def __init__(self, folder: Path, own: list[str]) -> None:
        self._own, self._home = own, Path.cwd()  # where the own game's files are named from
        listed: dict[str, Any] = list_parameters()
        own_title = format_title(make_game_spec(make_game(own[0], own[1:]))) if own else None
        data: dict[str, Any] = {
            "games": {OWN_GAME: {}} | listed if own else listed,
            "own": own_title,
            "kinds": KINDS,
        }
        data |= {"look": msgspec.to_builtins(Look("", "")), "most": MAX_UPLOAD}
        self._page = render_template("app.html", "fewest.app", title="fewest", data=data)
        self._desk, self._jobs, self._uploads = Desk(), Jobs(folder), Uploads(folder)
        first = Task(games.describe, (Question("wordle"), own), self._home)  # it is slow to load
        threading.Thread(target=self._desk.ask, args=(first,), daemon=True).start()

    def route(self) -> Starlette:
        routes = [
            Route("/", self._show_page),
            Route("/uploads", self._upload, methods=["POST"]),
            Route("/ask/{task}", self._ask, methods=["POST"]),
            Route("/start/{task}", self._start, methods=["POST"]),
            Route("/jobs/{job}", self._describe_job),
            Route("/jobs/{job}/stop", self._stop, methods=["POST"]),
            Route("/jobs/{job}/{file}", self._send_file),
        ]
        return Starlette(routes=routes, exception_handlers={InputError: _refuse})

    def close(self) -> None:
        self._desk.close()
        self._jobs.close()

    async def _show_page(self, request: Request) -> Response:
        return HTMLResponse(
            self._page, headers=HEADERS | {"Content-Security-Policy": "frame-ancestors 'none'"}
        )

    async def _upload(self, request: Request) -> Response:
        data = await _read(request, MAX_UPLOAD, "application/octet-stream")
        return _answer({"result": self._uploads.add(request.query_params.get("name", ""), data)})

    async def _make_task(
        self, request: Request, on_games: dict[str, Any], on_tables: dict[str, Any]
    ) -> Task:
        name = request.path_params["task"]
        require_choice("task", name, on_games | on_tables)
        if name in on_games:
            return Task(
                on_games[name], (await _read_question(request, Question), self._own), self._home
            )
        question = await _read_question(request, TableQuestion)
        path = self._uploads.find(question.upload)
        return Task(on_tables[name], (question, path.name), path.parent)

    async def _ask(self, request: Request) -> Response:
        task = await self._make_task(request, QUICK_TASKS, {"table": tables.describe})
        return _answer(await run_in_threadpool(self._desk.ask, task))

    async def _start(self, request: Request) -> Response:
        task = await self._make_task(
            request, {"solve": games.solve, "prove": games.prove}, {"key": tables.make}
        )
        return _answer({"result": await run_in_threadpool(self._jobs.start, task)})

    async def _describe_job(self, request: Request) -> Response:
        return _answer({"result": self._jobs.find(request.path_params["job"]).describe()})

    async def _stop(self, request: Request) -> Response:
        await _read(request, MAX_QUESTION, "application/json")
        self._jobs.find(request.path_params["job"]).stop()
        return _answer({"result": True})

    async def _send_file(self, request: Request) -> Response:
        path = self._jobs.find(request.path_params["job"]).find_file(request.path_params["file"])
        name = None if "view" in request.query_params and path.suffix == ".html" else path.name
        return FileResponse(
            path, filename=name, headers=HEADERS | {"Content-Security-Policy": FRAMED}
        )


async def _read(request: Request, most: int, kind: str) -> bytes:
    """No form can send these kinds, and so no other site can without asking first."""
    if request.headers.get("content-type") != kind:
        raise InputError(f"the request must be {kind}")
    body, too_large = bytearray(), InputError(f"that is too large: the limit is {most // 10**6} MB")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise too_large
    return bytes(body)


async def _read_question(request: Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(
            await _read(request, MAX_QUESTION, "application/json"), type=kind
        )
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise InputError(f"bad request: {error}") from None


def _answer(message: dict[str, Any]) -> Response:
    status = 400 if "error" in message else 200
    return Response(msgspec.json.encode(message), status, HEADERS, "application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    return _answer({"error": str(error)})


def _listen(port: int | None) -> socket.socket:
    """Without a port, the usual one, or any if that is taken."""
    try:
        return socket.create_server(
            (LOOPBACK, USUAL_PORT if port is None else require_int("port", port, 0, 65535))
        )
    except OSError as error:
        if port is None:
            return socket.create_server((LOOPBACK, 0))
        raise InputError(
            f"port {port} cannot be used: {os.strerror(error.errno or 0).lower()}"
        ) from None


def serve(*game: str, port: int | None = None, browser: bool = True) -> None:
    """Prints the app's address, opens it, and serves until Ctrl-C.

    `game` adds one, as a command line names it: a Python file, a table, or Wordle with your own lists.
    """
    with _listen(port) as listener, tempfile.TemporaryDirectory(prefix="fewest-") as folder:
        app, port = App(Path(folder), list(game)), listener.getsockname()[1]
        try:
            address = f"http://{LOOPBACK}:{port}/"
            print(address, flush=True)
            if browser:
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            config = uvicorn.Config(
                guard(app.route(), port),
                log_level="error",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                timeout_graceful_shutdown=1,
            )
            _Server(config, app.close).run([listener])
        finally:
            app.close()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, end_work: Callable[[], None]) -> None:
        super().__init__(config)
        self._end_work = end_work

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The workers go first, as requests are waiting for them."""
        self._end_work()
        await super().shutdown(sockets)
