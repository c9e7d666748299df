"""What the page can ask for. Only this machine is answered, and only with the address's secret."""

import json
import logging
import math
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from hmac import compare_digest
from pathlib import Path
from secrets import token_urlsafe
from threading import Thread
from typing import Any

import cv2
from flask import Blueprint, Flask, Response, abort, request
from werkzeug.serving import make_server

from divescore.errors import DivescoreError
from divescore.pages.media import Loop, make_loop
from divescore.pages.review.intake import Intake
from divescore.pages.review.practice import Practice, Recording, Shown
from divescore.pages.review.view import state
from divescore.pages.templates import asset, render
from divescore.rules import HEIGHTS_M
from divescore.sheet import cells
from divescore.video import Video

HOST = "127.0.0.1"
SCRIPTS = ("link.js", "marking.js", "screen.js", "dialogs.js", "main.js")
ASSETS = {name: name for name in ("player.js", "player.css")} | {
    name: f"review/{name}" for name in (*SCRIPTS, "review.css")
}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src blob:; img-src 'self' data:;"
    " base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # footage is not left in the browser's files
}
KEPT_LOOPS, STILL_PX, LONGEST_REQUEST_BYTES = 64, 640, 50_000


def _routes(practice: Practice, intake: Intake, page: str, finish: Callable[[], None]) -> Blueprint:
    routes = Blueprint("review", __name__)

    def dive(dive_id: int) -> Shown:
        return practice.dives.get(dive_id) or abort(404)

    def recording(number: int) -> Recording:
        return practice.recordings[number] if number < len(practice.recordings) else abort(404)

    def sent() -> dict[str, Any]:
        return request.json if isinstance(request.json, dict) else abort(400)

    def news() -> dict[str, Any]:
        return state(practice, request.args.get("since", 0, int))

    @lru_cache(KEPT_LOOPS)
    def loop_of(dive_id: int, video: Path) -> Loop:
        return make_loop(video, dive(dive_id).analysis)

    @routes.get("/")
    def index() -> str:
        practice.reload()
        return page

    @routes.get("/assets/<name>")
    def assets(name: str) -> Response:
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(asset(ASSETS.get(name) or abort(404)), mimetype=kind)

    routes.get("/state")(news)

    @routes.get("/dives/<int:dive_id>/loop")
    def loop(dive_id: int) -> Response:
        made = loop_of(dive_id, dive(dive_id).recording.path)
        return Response(made.mp4, 200, {"Timing": json.dumps(made.timing())}, "video/mp4")

    @routes.post("/dives/<int:dive_id>")
    def say(dive_id: int) -> dict[str, Any]:
        practice.say(dive(dive_id).known.id, sent())
        return news()

    @routes.get("/videos/<int:number>/still")
    def still(number: int) -> Response:
        time_s = cells.time_s(request.args["time"])
        with Video(recording(number).path) as video:
            frame = next(video.full_frames(time_s, math.inf, STILL_PX), None) or abort(404)
        picture = cv2.imencode(".jpg", cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2BGR))[1]
        return Response(picture.tobytes(), mimetype="image/jpeg")

    @routes.post("/videos/<int:number>")
    def add(number: int) -> dict[str, Any]:
        time_s = cells.time_s(str(sent().get("time", "")).strip())
        dive_id, new = intake.add(recording(number), time_s)
        return news() | {"added": dive_id, "new": new}

    @routes.post("/finish")
    def finished() -> Response:
        response = Response("{}", mimetype="application/json")
        response.call_on_close(finish)
        return response

    return routes


def _guarded(routes: Blueprint, port: int, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LONGEST_REQUEST_BYTES
    app.register_blueprint(routes, url_prefix=f"/{secret}")
    hosts = [name if port == 80 else f"{name}:{port}" for name in (HOST, "localhost")]

    @app.before_request
    def admit() -> None:
        host, given = request.headers.get("Host"), request.path.split("/")[1]
        ours = host in hosts and request.origin in (None, f"http://{host}")
        if not (ours and compare_digest(given.encode(), secret.encode())):
            abort(403, "Open the address that divescore review printed.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    app.register_error_handler(DivescoreError, lambda error: ({"error": str(error)}, 422))
    return app


def listen(port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise DivescoreError(f"cannot use port {port}: choose another, or leave it out") from error


@contextmanager
def serving(
    listener: socket.socket,
    practice: Practice,
    intake: Intake,
    venue: str,
    watch: bool,
    finish: Callable[[], None],
) -> Iterator[str]:
    """Answers on other threads while the block runs, and gives the page's address."""
    port, secret = listener.getsockname()[1], token_urlsafe(18)
    page = render("review/page.html", venue=venue, watch=watch, heights_m=HEIGHTS_M)
    app = _guarded(_routes(practice, intake, page, finish), port, secret)
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # it would print every request
    server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
    Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
    try:
        yield f"http://{HOST}:{port}/{secret}/"
    finally:
        server.shutdown()
        listener.close()
