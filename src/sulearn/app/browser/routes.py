"""The addresses that the page uses. All lie under the link's secret."""

import secrets
from typing import Any

from flask import Flask, Response, abort, request, send_file
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from sulearn.app.browser.desk import Desk
from sulearn.app.browser.fitting import Fitting
from sulearn.app.browser.messages import Act, Visit

MOST_BYTES = 100_000  # in a request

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


def build_app(desk: Desk, fitting: Fitting, secret: str) -> Flask:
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
            message, status = error.name, error.code or 400
        elif isinstance(error, ValidationError):
            first = error.errors()[0]
            message, status = f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", 400
        elif isinstance(error, OSError):
            message, status = f"{error.filename or 'The disk'}: {error.strerror or error}.", 507
        return Response(message, status, mimetype="text/plain")

    @app.get(f"{root}/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get(f"{root}/setup")
    def setup() -> dict[str, Any]:
        return desk.setup()

    @app.post(f"{root}/state")
    def state() -> dict[str, Any]:
        return desk.state(Visit.model_validate(request.json))

    @app.post(f"{root}/act")
    def act() -> dict[str, Any]:
        return desk.act(Act.model_validate(request.json))

    @app.get(f"{root}/piles")
    def piles() -> dict[str, Any]:
        return desk.piles()

    @app.get(f"{root}/pile")
    def pile() -> dict[str, Any]:
        return desk.pile(request.args["member"])

    @app.get(f"{root}/picture")
    def picture() -> Response:
        asked = request.args
        jpeg = desk.cards.picture(asked["item"], asked["column"], "large" in asked)
        return Response(
            jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
        )

    @app.route(f"{root}/fit", methods=["GET", "POST"])
    def fit() -> dict[str, Any]:
        if request.method == "POST":
            fitting.start(desk.version())
        return fitting.status()

    @app.get(f"{root}/result/<kind>")
    def result(kind: str) -> Response:
        path = fitting.result(kind) or abort(404)
        response = send_file(path.absolute(), as_attachment=kind != "report")
        response.headers["Content-Security-Policy"] = _REPORT_POLICY
        return response

    return app
