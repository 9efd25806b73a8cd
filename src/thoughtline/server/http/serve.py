"""Runs the HTTP server, and stops it cleanly."""

import logging
import signal
import socket

import uvicorn

from thoughtline.errors import ThoughtlineError
from thoughtline.server.http.app import build_app
from thoughtline.server.http.logs import JsonFormatter
from thoughtline.server.stderr import Stderr
from thoughtline.tools.toolbox import Toolbox

_DRAIN_SECONDS = 8

_log = logging.getLogger("thoughtline.http")


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1_024
        )
    except OSError as error:
        raise ThoughtlineError(f"Cannot listen on {host}:{port} ({error.strerror}). Give another --port.") from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(toolbox: Toolbox, listener: socket.socket, *, with_tools: bool) -> None:
    """Serve until SIGINT or SIGTERM. Requests under way are then finished, and live streams ended."""
    stderr = Stderr(JsonFormatter(), backlog=10_000)
    logging.basicConfig(level=logging.WARNING, handlers=[stderr])
    _log.setLevel(logging.INFO if with_tools else logging.WARNING)
    host, port = listener.getsockname()[:2]
    app = build_app(toolbox, host, lambda: server.should_exit, with_tools=with_tools)
    server: uvicorn.Server = uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
    )
    # Once it has stopped, uvicorn raises the signal again for the handler that it found.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    _log.info("listening", extra={"fields": {"host": host, "port": port, "store": toolbox.engine.store.database.name}})
    server.run([listener])
    _log.info("stopped")
    stderr.finish()
