"""The addresses that the page uses. All lie under the link's secret."""

import secrets
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, request, send_file
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from sulearn.app.browser.desk import Desk
from sulearn.app.browser.messages import Act, Listing, Visit
from sulearn.app.browser.results import Results

MOST_BYTES = 2_000_000  # in a request, which may list all that a page has loaded

_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _PAGE_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_WRONG_LINK = "This link is not the present one. Open the link that sulearn ask printed last."


def build_app(desk: Desk, results: Results, secret: str) -> Flask:
    root = f"/{secret}"
    app = Flask(__name__, static_url_path=f"{root}/static")

    @app.before_request
    def guard() -> Response | None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), secret.encode()):
            return Response(_WRONG_LINK, 403, mimetype="text/plain")
        # Another site's page can send JSON only after asking leave, which is never given.
        if request.method == "POST" and not request.is_json:
            abort(415)
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(ValueError)
    @app.errorhandler(OSError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> Response:
        message, status = str(error), 409
        if isinstance(error, HTTPException):
            message, status = error.description or error.name, error.code or 400
        elif isinstance(error, ValidationError):
            first = error.errors()[0]
            message, status = f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", 400
        elif isinstance(error, OSError):
            message, status = f"{error.filename or 'The disk'}: {error.strerror or error}.", 507
        return Response(message, status, mimetype="text/plain")

    views: dict[str, Callable[[], Any]] = {
        "GET /": lambda: app.send_static_file("index.html"),
        "GET /setup": desk.setup,
        "POST /state": lambda: desk.state(Visit.model_validate(request.json)),
        "POST /act": lambda: desk.act(Act.model_validate(request.json)),
        "GET /piles": lambda: desk.piles(request.args.get("query", "")),
        "POST /items": lambda: desk.items(Listing.model_validate(request.json)),
        "GET /fit": results.describe,
        "POST /fit": results.save,
    }
    for name, view in views.items():
        method, path = name.split()
        app.add_url_rule(root + path, name, view, methods=[method])

    @app.get(f"{root}/picture")
    def picture() -> Response:
        asked = request.args
        jpeg = desk.cards.picture(asked["item"], asked["column"], "large" in asked)
        return Response(
            jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
        )

    @app.get(f"{root}/result/<any(labels, model, report):kind>")
    def result(kind: str) -> Response:
        name, content = results.download(kind)
        response = send_file(content, as_attachment=kind != "report", download_name=name)
        response.headers["Content-Security-Policy"] = _REPORT_POLICY
        return response

    return app
