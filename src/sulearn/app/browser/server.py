"""Listen, print the link, and serve the page until Ctrl-C."""

import errno
import logging
import os
import secrets
import socket
import sys
import threading
import webbrowser
from ipaddress import ip_address

import waitress

from sulearn.app.browser.cards import Cards
from sulearn.app.browser.desk import Desk
from sulearn.app.browser.results import Results
from sulearn.app.browser.routes import MOST_BYTES, build_app
from sulearn.sorting.background import Background
from sulearn.sorting.interview import Interview

_HOST, _PORT = "127.0.0.1", 8642


def listen(host: str | None, port: int | None) -> socket.socket:
    """Return a listening socket, by default one that only this computer can reach."""
    host, port = host or _HOST, _PORT if port is None else port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ValueError(
                f"Port {port} is in use, perhaps by another sulearn. Stop that, or choose another "
                "with --port; --port 0 takes any that is free."
            ) from None
        raise ValueError(
            f"Can't listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None


def serve(
    listener: socket.socket, interview: Interview, who: str, port: int | None, ask_command: str
) -> None:
    """Serve until interrupted. ``port`` is as it was asked for."""
    secret, sorting = secrets.token_urlsafe(18), interview.sorting
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page of pictures queues up
    with Background(interview) as background:
        desk = Desk(interview, background, Cards(sorting.items, sorting.shown), who, port != 0)
        app = build_app(desk, Results(sorting, background, ask_command), secret)
        server = waitress.create_server(app, sockets=[listener], max_request_body_size=MOST_BYTES)
        _announce(listener, secret)
        server.run()  # which returns at Ctrl-C
    print()


def _announce(listener: socket.socket, secret: str) -> None:
    host, port = listener.getsockname()[:2]
    address = ip_address(host)
    name = socket.gethostname() if address.is_unspecified else f"[{host}]" if ":" in host else host
    link = f"http://{name}:{port}/{secret}/"
    print(f"Sort at {link}\nEach answer is saved at once. Ctrl-C stops the server.")
    if not address.is_loopback:
        print("Anyone with the link can see the items and answer, and nothing is encrypted.")
    if sys.stdout.isatty() and (
        sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ}
    ):
        # Without a desktop, a browser would take over the terminal.
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
