"""A loopback server that answers as OpenML does, and can be told to misbehave."""

import gzip
import hashlib
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


def two_blobs_arff(seed, n_rows=700):
    rng = np.random.default_rng(seed)
    lines = ["@relation blobs", *(f"@attribute x{i} numeric" for i in range(3))]
    lines += ["@attribute kind {no,yes}", "@data"]
    for positive in rng.random(n_rows) < 0.6:
        values = rng.normal(size=3) + 1.2 * positive
        lines.append(",".join([*(f"{v:.4f}" for v in values), "yes" if positive else "no"]))
    return "\n".join([*lines, ""]).encode()


FILES = {1: two_blobs_arff(1), 2: two_blobs_arff(2)}
SUSY_ROWS = np.column_stack([np.arange(500) % 2, np.random.default_rng(0).normal(size=(500, 2))])
SUSY = gzip.compress("".join(f"{a:.18e},{b:.18e},{c:.18e}\n" for a, b, c in SUSY_ROWS).encode())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        match = re.search(r"/(data|download)/(\d+)", self.path)
        key = int(match[2]) if match else "susy"
        is_file = not match or match[1] == "download"
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        fault = self.server.faults.get(key)
        if fault == "503 once":
            fault = self.server.faults.pop(key)[:3]

        if self.path in self.server.pages:
            self.reply(*self.server.pages[self.path])
        elif listed := re.search(r"/data/list/.*data_id/(\d+)", self.path):
            self.reply(*self.listing(int(listed[1])))
        elif fault == "silence":
            self.server.closing.wait()
        elif fault in ("200", "429", "503", "504"):
            self.reply(int(fault), b"<html><body>Down for maintenance</body></html>")
        elif (is_file and fault == "404") or not (match or self.path == "/SUSY.csv.gz"):
            self.reply(404, b"Not found")
        elif is_file:
            body = FILES[key] if match else SUSY
            body = body.replace(b"0.1", b"0.2") if fault == "checksum" else body
            self.reply(200, body, sent=len(body) // 10 if fault == "cut" else None)
        elif key in FILES:
            self.reply(200, self.description(key))
        else:
            self.reply(412, xml("error", code=111, message="Unknown dataset"))

    def description(self, data_id):
        fields = {
            "id": data_id,
            "name": f"blobs{data_id}",
            "version": 1,
            "description": "Two blobs",
            "format": "ARFF",
            "url": f"{self.server.origin}/download/{data_id}",
            "default_target_attribute": "kind",
            "md5_checksum": hashlib.md5(FILES[data_id]).hexdigest(),
        }
        return xml("data_set_description", **{**fields, **self.server.described})

    def listing(self, data_id):
        if fault := self.server.faults.get("list"):
            return fault
        status = self.server.described.get("status", "active")
        if status != "active" and "/status/all" not in self.path:
            return 412, xml("error", code=372, message="No results")
        return 200, xml("data", dataset={"did": data_id, "version": 1, "status": status})

    def reply(self, status, body, encoding=None, sent=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if encoding:
            self.send_header("Content-Encoding", encoding)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


def xml(root, **fields):
    """A list repeats its element, a dictionary nests, and None leaves the element out."""
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">{nest(fields)}</oml:{root}>'.encode()


def nest(fields):
    return "".join(
        f"<oml:{name}>{nest(value) if isinstance(value, dict) else value}</oml:{name}>"
        for name, values in fields.items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None
    )


@contextmanager
def serve():
    """Yield a server. Set ``faults[data_id]`` or ``faults["susy"]`` to make it misbehave.

    ``pages[path]`` is a fixed (status, body[, encoding]), as is ``faults["list"]`` for the list of
    data sets. ``described`` overrides fields.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.requests, server.closing = {}, [], threading.Event()
        server.pages, server.described = {}, {}
        server.origin = f"http://127.0.0.1:{server.server_port}"
        server.api = f"{server.origin}/api/v1/xml"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
