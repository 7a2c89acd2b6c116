"""``sulearn ask --browser``, as people use it: a real server on loopback, and real Chromium."""

import io
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from PIL import Image, ImageDraw
from playwright.sync_api import expect, sync_playwright

from sulearn.tabular.model_file import load_model

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>bold</b>"
TABLE = ["items.csv", "--id", "id", "--ignore", "email", "--display-only", "remark"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
TIMEOUT = 120_000  # milliseconds; a busy machine may take long to load a model
expect.set_options(timeout=TIMEOUT)


class Server:
    def __init__(self, *arguments, port=0):
        command = [sys.executable, "-m", "sulearn", "ask", *arguments, "--pairs", "q.csv"]
        self.process = subprocess.Popen(
            [*command, "--browser", f"--port={port}"], stdout=subprocess.PIPE, text=True
        )
        found = re.search(r"http://127.0.0.1:(\d+)/\S+", self.process.stdout.readline())
        self.link, self.port = found[0], int(found[1])

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Person:
    """Knows each item's kind: it is the last digit of the id, odd or even."""

    def __init__(self, browser, link, name):
        self.page, self.faults, self.origin = browser.new_context().new_page(), [], link[:17]
        self.page.set_default_timeout(TIMEOUT)
        self.page.on("pageerror", self.faults.append)
        self.page.on("request", lambda r: r.url.startswith(self.origin) or self.faults.append(r))
        self.page.goto(link)
        self.type(name)

    def type(self, text):
        self.page.locator("dialog input").fill(text)
        self.page.keyboard.press("Enter")

    def press(self, key):
        """Press a key that acts, and wait until the page has taken in the reply."""
        with self.page.expect_response("**/act") as reply:
            self.page.keyboard.press(key)
        if reply.value.ok:
            expect(self.page.locator("#n-answers")).to_have_text(
                str(reply.value.json()["n_answers"])
            )

    def ids(self):
        self.page.locator(".records").wait_for()
        return self.page.locator(".records .id").all_inner_texts()

    def answer(self):
        first, *second = map(kind_of, self.ids())
        if second:
            return self.press("s" if first == second[0] else "d")
        kinds = [kind_of(first_member(pile)) for pile in self.page.locator(".choice").all()]
        return self.press(str(1 + kinds.index(first)))

    def open_pile(self, kind):
        self.page.keyboard.press("p")
        expect(self.page.locator(".badge")).to_have_count(0)
        expect(self.page.locator(".grid a")).to_have_count(2)
        tiles = self.page.locator(".grid a").all()
        next(tile for tile in tiles if kind_of(first_member(tile)) == kind).press("Enter")
        self.page.locator(".members").first.wait_for()

    def name_piles(self, names):
        for kind, name in enumerate(names):
            self.open_pile(kind)
            self.page.keyboard.press("r")
            self.type(name)
            expect(self.page.locator("h1")).to_have_text(name)

    def finish(self):
        self.page.keyboard.press("f")
        self.page.get_by_role("button", name="Fit").click()
        expect(self.page.locator("progress")).to_be_visible()
        expect(self.page.locator(".verdict, .error")).to_contain_text("There are 2 classes")
        return pd.read_csv(self.download("l"))

    def download(self, key):
        with self.page.expect_download() as download:
            self.page.keyboard.press(key)
        return download.value.path()


def kind_of(item_id):
    return int(re.findall(r"\d", item_id)[-1]) % 2


def first_member(pile):
    return pile.locator(".id, img").first.evaluate("member => member.alt ?? member.textContent")


def saved():
    return pd.read_csv("q.csv", dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.getenv("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, numbers = np.random.default_rng(0), np.arange(80)
    items = {name: (numbers % 2 * 12 + rng.normal(size=80)).round(2) for name in ("size", "mass")}
    items |= {"id": [f"<i>{n}" for n in numbers], "remark": "<b>hi</b>", "email": "a@example.org"}
    pd.DataFrame(items).to_csv("items.csv", index=False)
    servers = []
    yield lambda *words, **more: servers.append(Server(*words, **more)) or servers[-1]
    for server in servers:
        if server.process.returncode is None:
            server.kill()


@pytest.fixture
def join(browser):
    people = []
    yield lambda link, name: people.append(Person(browser, link, name)) or people[-1]
    for person in people:
        person.page.context.close()
        assert not person.faults


def test_two_people_go_from_a_bare_table_to_named_labels(serve, join):
    server = serve(*TABLE)
    ann, bob = join(server.link, "Ann"), join(server.link, "Bob")
    pair = ann.ids()
    expect(ann.page.locator(".records")).to_contain_text("<b>hi</b>")
    ann.press("k")
    assert saved().iloc[0, :4].tolist() == [*pair, "unsure", "Ann"]
    ann.page.reload()
    assert ann.ids() != pair
    ann.press("u")
    assert (ann.ids(), len(saved())) == (pair, 0)

    for _ in range(8):
        assert ann.ids()[0] != bob.ids()[0]
        ann.answer()
        bob.answer()
    expect(ann.page.locator("#n-answers")).to_have_text("16")
    assert set(saved()["who"]) == {"Ann", "Bob"}
    ann.name_piles([MARKUP, "odd"])

    # Bob begins a pile by mistake, and Ann merges it. She moves an item, and he searches.
    stray = bob.ids()[0]
    bob.page.keyboard.press("n")
    bob.type("stray")
    ann.page.keyboard.press("p")
    ann.page.locator(".grid a", has_text="stray").click()
    ann.page.get_by_role("button", name="Merge").click()
    ann.type(["bold", "odd"][kind_of(stray)])
    expect(ann.page.locator("h1")).to_have_text([MARKUP, "odd"][kind_of(stray)])
    expect(ann.page.locator("#n-piles")).to_have_text("2")
    ann.open_pile(0)
    moved = ann.page.locator(".members .id").last.inner_text()
    ann.page.get_by_role("button", name=f"Move {moved}", exact=True).click()
    with ann.page.expect_response("**/act"):
        ann.type("odd")
    assert pd.read_csv("q-piles.csv", index_col="id")["label"][moved] == "odd"
    searched = bob.ids()[0]
    bob.page.keyboard.press("/")
    with bob.page.expect_response("**/act"):
        bob.type(["bold", "odd"][kind_of(searched)])

    labels = ann.finish().set_index("id")["label"]
    expected = labels.index.map(lambda item: [MARKUP, "odd"][kind_of(item) or item == moved])
    assert labels.tolist() == expected.tolist()
    assert set(load_model(ann.download("m")).predict("items.csv")["label"]) == {MARKUP, "odd"}
    with ann.page.context.expect_page() as report:
        ann.page.keyboard.press("r")
    expect(report.value.locator("body")).to_contain_text("Bob")
    for page in (ann.page, bob.page):
        assert page.locator("main :is(b, i, img)").count() == 0
        assert page.title() != "run"

    server.process.send_signal(signal.SIGINT)
    assert "sulearn fit items.csv" in server.process.communicate()[0]
    assert server.process.returncode == 0


def test_a_full_disk_and_a_killed_server_lose_no_answer(serve, join):
    server = serve(*TABLE)
    ann = join(server.link, "Ann")
    trouble, pairs = ann.page.locator("#trouble"), [ann.ids()]
    ann.answer()
    if hasattr(resource, "prlimit"):  # no file may grow, as on a full disk
        pairs.append(ann.ids())
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        full = Path("q.csv").stat().st_size, limits[1]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, full)
        ann.answer()
        expect(trouble).to_contain_text(re.compile("q.csv: File too large.*not saved yet"))
        assert (ann.ids(), len(saved())) == (pairs[-1], 1)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        ann.press("t")
        expect(trouble).to_be_hidden()

    n_saved, unsent = len(saved()), ann.ids()[0]
    server.kill()
    ann.page.keyboard.press("k")
    expect(trouble).to_contain_text(re.compile("server has stopped.*not saved yet"))
    server = serve(*TABLE, port=server.port)
    expect(trouble).to_contain_text("Open the link")
    ann.page.goto(server.link)
    expect(ann.page.locator("#n-answers")).to_have_text(str(len(pairs) + 1))
    assert saved().iloc[n_saved:, [0, 2]].to_numpy().tolist() == [[unsent, "unsure"]]

    # Without the secret there is nothing; with it, no file and no ignored column.
    root, visit = f"http://127.0.0.1:{server.port}/", {"seat": "", "who": "", "by_pile": True}
    for path in ("", "setup", "static/app.js", "é/setup", f"{server.link[len(root) : -2]}/setup"):
        assert requests.get(root + path).status_code == 403
    assert requests.post(server.link + "fit", data="{}").status_code == 415  # as a form would
    assert requests.post(server.link + "act", json=visit | {"act": {}}).status_code == 400
    for path in ("static/%2e%2e/routes.py", "q.csv", "result/model", "picture?item=<i>1&column=id"):
        assert not requests.get(server.link + path).ok
    assert "example.org" not in requests.post(server.link + "state", json=visit).text


def test_a_busy_port_is_named(serve, refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = refusal(f"ask items.csv --id id --pairs q.csv --browser --port {port}")
    assert f"Port {port} is in use" in said


def test_a_folder_of_pictures_goes_to_named_labels_on_a_phone(serve, join):
    pytest.importorskip("sentence_transformers", reason="run make install-models")
    Path("photos").mkdir()
    for n, (x, y) in enumerate(np.random.default_rng(0).integers(5, 35, (16, 2)).tolist()):
        picture = Image.new("RGB", (120, 90), "red" if n % 2 else "blue")
        draw = ImageDraw.Draw(picture)
        (draw.ellipse if n % 2 else draw.rectangle)((x, y, x + 50, y + 50), "white")
        picture.save(f"photos/a&b #{n}.png")
    server = serve("photos")
    ann = join(server.link, "")
    ann.page.set_viewport_size({"width": 375, "height": 700})
    shown = requests.get(server.link + ann.page.locator(".records img").first.get_attribute("src"))
    red, _, blue = Image.open(io.BytesIO(shown.content)).getpixel((0, 0))
    assert (red > blue) == kind_of(ann.ids()[0])
    for _ in range(9):
        ann.answer()
        assert ann.page.evaluate("document.documentElement.scrollWidth") <= 375
    ann.name_piles(["square", "round"])
    labels = ann.finish()
    assert labels["label"].tolist() == [["square", "round"][kind_of(f)] for f in labels["file"]]
