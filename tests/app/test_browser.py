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
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from PIL import Image, ImageDraw
from playwright.sync_api import expect, sync_playwright

from sulearn.tabular.model_file import load_model
from sulearn.tabular.writing.output import write_table

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>bold</b>"
TABLE = ["items.csv", "--id", "id", "--ignore", "email", "--display-only", "remark"]
N_ITEMS = 200
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
TIMEOUT = 120_000  # milliseconds; a busy machine may take long to load a model
expect.set_options(timeout=TIMEOUT)


# In one step, so that the screen can't change between the look and the press.
PRESS = """async (key) => {
  while (document.body.matches(".settling")) await new Promise((go) => setTimeout(go, 20));
  document.body.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true }));
}"""
# The second press comes as soon as the first has brought up another question.
PRESS_TWICE = """(key) => new Promise((done) => {
  const press = () => document.body.dispatchEvent(
    new KeyboardEvent("keydown", { key, bubbles: true }));
  new MutationObserver((_, watcher) => {
    if (!document.querySelector(".records")) return;
    watcher.disconnect();
    done(press());
  }).observe(document.querySelector(".answer"), { childList: true });
  press();
})"""
LIBREOFFICE_LOCK = ",ann,laptop,02.01.2027 14:15,file:///home/ann/.config/libreoffice/4;"  # of 7.4


class Server:
    def __init__(self, *arguments, port=0, pairs="q.csv"):
        command = [sys.executable, "-m", "sulearn", "ask", *arguments, "--pairs", pairs]
        self.process = subprocess.Popen(
            [*command, "--browser", f"--port={port}"], stdout=subprocess.PIPE, text=True
        )
        found = re.search(r"http://127.0.0.1:(\d+)/\S+", self.process.stdout.readline())
        self.link, self.port = found[0], int(found[1])

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Person:
    """One tab. Its user knows each item's kind: it is the last digit of the id, odd or even."""

    def __init__(self, page, link):
        self.page, self.faults, self.origin = page, [], link[:17]
        self.news, self.trouble = page.locator("#news [role=status]"), page.locator("#trouble")
        page.set_default_timeout(TIMEOUT)
        page.on("pageerror", self.faults.append)
        page.on("request", lambda r: r.url.startswith(self.origin) or self.faults.append(r))

    def key(self, key, code=""):
        self.page.evaluate(PRESS, {"key": key, "code": code})

    def type(self, text):
        self.page.locator("dialog input").fill(text)
        self.page.keyboard.press("Enter")

    def acting(self, do, *arguments):
        """Do something that acts, and wait until the page has taken in the reply."""
        with self.page.expect_response("**/act") as reply:
            do(*arguments)
        said = reply.value.request.post_data_json["said"]
        if reply.value.ok and reply.value.json()["changed"]:
            expect(self.news).to_have_text(said)
            expect(self.page.locator("dialog")).to_have_count(0)

    def press(self, key, code=""):
        self.acting(self.key, key, code)

    def submit(self, key, text):
        self.key(key)
        self.acting(self.type, text)

    def ids(self):
        self.page.locator(".answer .records").wait_for()
        return self.page.locator(".answer .records .id").all_inner_texts()

    def key_for(self, rightly=True):
        first, *second = map(kind_of, self.ids())
        if second:
            return "s" if (first == second[0]) == rightly else "d"
        kinds = [kind_of(first_member(pile)) for pile in self.page.locator(".choice").all()]
        return str(1 + kinds.index(first if rightly else 1 - first))

    def answer(self):
        self.press(self.key_for())

    def go(self, screen):
        """Go to a screen, and wait for the fit to catch up."""
        self.key(screen)
        self.page.locator({"p": ".piles h1", "e": ".review h1", "f": ".verdict"}[screen]).wait_for()
        self.wait_for_fit()

    def wait_for_fit(self):
        with self.page.expect_response(lambda r: r.url.endswith("/state") and is_current(r)):
            pass
        expect(self.page.locator("main :is(.badge, progress)")).to_have_count(0)

    def open_pile(self, kind):
        self.go("p")
        tiles = self.page.locator(".grid a")
        expect(tiles).to_have_count(2)
        next(tile for tile in tiles.all() if kind_of(first_member(tile)) == kind).press("Enter")
        self.page.locator(".review h1").wait_for()

    def rename(self, name):
        self.submit("r", name)
        expect(self.page.locator("h1")).to_have_text(name or re.compile("pile [A-Z]"))

    def listed(self):
        self.page.locator(".item").first.wait_for()
        return self.page.locator(".item").evaluate_all("rows => rows.map((row) => row.dataset.id)")

    def all_listed(self):
        while "more item" in self.page.locator(".end").text_content():
            self.page.evaluate("scrollTo(0, document.body.scrollHeight)")
            self.page.wait_for_timeout(50)
        return self.listed()

    def download(self, key):
        with self.page.expect_download() as download:
            self.key(key)
        return download.value.path()

    def labels(self):
        self.go("f")
        return pd.read_csv(self.download("l"), index_col=0)["label"]

    def fits_its_width(self):
        scrolls = "(e) => e.scrollWidth > e.clientWidth && getComputedStyle(e).overflowX == 'auto'"
        return not self.page.evaluate(
            f"document.documentElement.scrollWidth > innerWidth"
            f" || [...document.querySelectorAll('main *')].some({scrolls})"
        )


def is_current(reply):
    return reply.ok and reply.json()["is_current"]


def kind_of(item_id):
    return int(re.findall(r"\d", item_id)[-1]) % 2


def first_member(pile):
    return pile.locator(".id, img").first.evaluate("member => member.alt ?? member.textContent")


def saved():
    return pd.read_csv("q.csv", dtype=str, keep_default_na=False)


def names():
    return pd.read_csv("q-piles.csv", index_col="id")["label"]


def begin_with(placed, slips=(), pairs="q.csv"):
    """Write the files that Cy leaves who puts these items in the piles of <i>0 and <i>1."""
    kinds = {n: (n + (n in slips)) % 2 for n in placed}
    rows = [(f"<i>{n}", f"<i>{kind}", "yes", "Cy", "pile") for n, kind in kinds.items()]
    rows.append(("<i>1", "<i>0", "no", "Cy", ""))
    table = pd.DataFrame(rows, columns=["first", "second", "same", "who", "how"])
    write_table(table, Path(pairs))
    labels = {f"<i>{n}": ["even", "odd"][kind] for n, kind in ({0: 0, 1: 1} | kinds).items()}
    pd.Series(labels, name="label").to_csv("q-piles.csv", index_label="id")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.getenv("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, numbers = np.random.default_rng(0), np.arange(N_ITEMS)
    items = {
        name: (numbers % 2 * 12 + rng.normal(size=N_ITEMS)).round(2) for name in ("size", "mass")
    }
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

    def join(link, name=None, beside=None):
        """Open the page in a browser of its own, or in a new tab ``beside`` somebody's."""
        context = beside.page.context if beside else browser.new_context()
        people.append(person := Person(context.new_page(), link))
        person.page.goto(link)
        if name is not None:
            person.type(name)
        return person

    yield join
    for person in people:
        person.page.context.close()
        assert not person.faults


def test_two_people_go_from_a_bare_table_to_named_labels(serve, join):
    server = serve(*TABLE, "--who", "Ann")
    ann = join(server.link)
    expect(ann.page.locator("dialog input")).to_have_value("Ann")
    ann.page.keyboard.press("Enter")
    pair, bob = ann.ids(), join(server.link)
    expect(bob.page.locator("dialog input")).to_have_value("")
    bob.type("Bob")
    expect(ann.page.locator(".records")).to_contain_text("<b>hi</b>")
    ann.press("л", "KeyK")  # a Russian keyboard's K
    assert saved().iloc[0, :4].tolist() == [*pair, "unsure", "Ann"]
    ann.page.reload()
    assert ann.ids() != pair
    ann.press("u")
    assert (ann.ids(), len(saved())) == (pair, 0)

    for _ in range(6):
        assert ann.ids()[0] != bob.ids()[0]
        ann.answer()
        bob.answer()
    assert set(saved()["who"]) == {"Ann", "Bob"}
    for kind, name in enumerate(titles := [MARKUP, "odd"]):
        ann.open_pile(kind)
        ann.rename(name)

    # Bob begins a pile by mistake, and Ann merges it. Then he searches for an item's pile.
    while len(bob.ids()) > 1:
        bob.answer()
    stray = bob.ids()[0]
    bob.submit("n", "stray")
    ann.key("p")
    ann.page.locator(".grid a", has_text="stray").click()
    expect(ann.page.locator("h1")).to_have_text("stray")
    gone = ann.page.url
    ann.submit("m", ["bold", "odd"][kind_of(stray)])
    expect(ann.page.locator("h1")).to_have_text(titles[kind_of(stray)])
    expect(ann.page.locator("#n-piles")).to_have_text("2")
    ann.page.goto(gone)
    expect(ann.page.locator("h1")).to_have_text("That pile is gone")
    while len(bob.ids()) > 1:
        bob.answer()
    searched = bob.ids()[0]
    bob.key("/")
    expect(bob.page.locator("dialog .subject")).to_contain_text(searched)
    bob.acting(bob.type, f"<i>19{8 + kind_of(searched)}")
    assert names()[searched] == titles[kind_of(searched)]

    labels = ann.labels()
    assert labels.tolist() == [titles[kind_of(item)] for item in labels.index]
    expect(ann.page.locator(".classes a")).to_have_count(2)
    assert set(load_model(ann.download("m")).predict("items.csv")["label"]) == set(titles)
    with ann.page.context.expect_page() as report:
        ann.page.get_by_role("link", name="Read the report").click()
    counts = report.value.locator("h2:text('Who answered') ~ .bars .note")
    expect(counts).to_have_count(2)
    total = sum(int(text.split()[0]) for text in counts.all_inner_texts())
    expect(ann.page.locator("#n-answers")).to_have_text(str(total))
    for page in (ann.page, bob.page):
        assert page.locator("main :is(b, i, img)").count() == 0
        assert page.title() != "run"

    server.process.send_signal(signal.SIGINT)
    assert "sulearn fit items.csv" in server.process.communicate()[0]
    assert server.process.returncode == 0


def test_slips_come_first_and_the_download_is_what_the_piles_show(serve, join, sulearn):
    long = "long " * 120 + "needle"
    items = pd.read_csv("items.csv")
    items.assign(remark=[long] * 30 + ["short"] * (N_ITEMS - 31) + ["rare words"]).to_csv(
        "items.csv", index=False
    )
    slips = [f"<i>{n}" for n in (7, 20, 33, 46, 59)]
    begin_with(range(2, 70), (7, 20, 33, 46, 59))
    ann = join(serve(*TABLE).link, "Ann")
    ann.go("e")
    expect(ann.page.locator(".item:has(.slip)")).to_have_count(5)
    assert set(ann.listed()[:5]) == set(slips)
    expect(ann.page.locator(".item", has_text="long").first).to_contain_text("long…")
    ann.page.get_by_role("button", name="Open <i>7", exact=True).click()
    expect(ann.page.locator("dialog")).to_contain_text(re.compile("<i>7.*needle.*mass", re.DOTALL))
    ann.page.keyboard.press("Escape")

    for name, wrong in (("odd", slips[::2]), ("even", slips[1::2])):
        for item in wrong:
            ann.page.get_by_role("checkbox", name=f"Select {item}", exact=True).check()
        ann.key("v")
        expect(ann.page.locator("dialog .subject .quote")).to_have_count(len(wrong))
        ann.acting(ann.type, name)
        expect(ann.page.locator(f".item[data-id='{wrong[0]}']")).to_have_count(0)
    assert names()[slips].tolist() == ["odd", "even", "odd", "even", "odd"]
    ann.wait_for_fit()
    before, n_rows = ann.listed(), len(saved())
    ann.press("c")
    confirmed = saved()["first"][n_rows:].tolist()
    assert 2 < len(confirmed) < 20
    assert confirmed == before[: len(confirmed)]
    expect(ann.page.locator("h1")).to_have_text(f"{N_ITEMS - 5 - len(confirmed)} items to review")
    assert set(ann.all_listed()) == set(items["id"]) - {*slips, *confirmed}

    # Any item is found by its words, and can be put where its columns say that it isn't.
    ann.go("p")
    ann.page.get_by_role("searchbox").fill("WORDS rare")
    expect(ann.page.locator(".item .pile")).to_have_text(["odd"])
    ann.page.get_by_role("checkbox").check()
    ann.key("v")
    ann.type("evn")
    expect(ann.page.locator("dialog .options")).to_have_attribute("data-none", re.compile("No"))
    ann.acting(ann.type, "even")
    expect(ann.page.locator(".item .pile")).to_have_text(["even"])
    ann.page.get_by_role("searchbox").fill("")
    ann.page.keyboard.press("Escape")

    ann.page.set_viewport_size({"width": 390, "height": 400})
    shown = {}
    for name in ("even", "odd"):
        ann.go("p")
        tile = ann.page.locator(".grid a", has=ann.page.get_by_text(name, exact=True))
        tile.scroll_into_view_if_needed()
        tile.focus()
        place = ann.page.evaluate("scrollY")
        ann.page.keyboard.press("Enter")
        expect(ann.page.locator("h1")).to_have_text(name)
        assert ann.page.evaluate("scrollY") == 0
        shown |= dict.fromkeys(ann.all_listed(), name)
        ann.go("p")
        assert ann.page.evaluate("scrollY") == place
    labels = ann.labels()
    assert labels.to_dict() == shown
    assert set(labels.index[labels != ["even", "odd"] * (N_ITEMS // 2)]) == {"<i>199"}
    sulearn(f"fit {' '.join(TABLE)} --pairs q.csv --model m --output by-command.csv")
    assert Path("by-command.csv").read_bytes() == ann.download("l").read_bytes()

    Path("q-labels.csv").write_text("my,notes\n")
    ann.key("g")
    expect(ann.page.locator(".error")).to_contain_text("q-labels.csv exists")
    expect(ann.page.locator(".finish")).not_to_contain_text("--")
    Path("q-labels.csv").unlink()
    ann.key("g")
    expect(ann.news).to_contain_text("Saved q-labels.csv")
    assert Path("q-labels.csv").read_bytes() == Path("by-command.csv").read_bytes()


def test_nobody_acts_by_accident_and_undo_says_what_it_takes_back(serve, join):
    begin_with(range(2, 12))
    link = serve(*TABLE).link
    ann, bob = join(link, "Ann"), join(link, "Bob")
    ann.page.set_viewport_size({"width": 390, "height": 700})
    undo = ann.page.locator("#undo")

    def placed():
        return saved().query("who == 'Ann'")["first"].unique().tolist()

    while len(ann.ids()) > 1:  # the two piles are compared once
        ann.answer()
    before, item, key = placed(), ann.ids()[0], ann.key_for()
    assert ann.fits_its_width()
    ann.key("Shift")
    ann.page.evaluate(PRESS_TWICE, key)
    second, key = ann.ids()[0], ann.key_for()
    ann.key("Shift")
    ann.acting(ann.page.locator(f".choice[data-key='{key}']").dblclick)
    third, key = ann.ids()[0], ann.key_for()
    ann.press("&é"[int(key) - 1], f"Digit{key}")  # on a French keyboard
    assert placed() == [*before, item, second, third]

    ann.key("n")
    for name in ("none", "#1 fees"):
        ann.acting(ann.type, name)
        expect(ann.page.locator("dialog .error")).to_contain_text(name)
        expect(ann.page.locator("dialog input")).to_have_value(name)
    ann.page.keyboard.press("Escape")
    expect(ann.trouble).to_be_hidden()

    ann.open_pile(0)
    assert ann.fits_its_width()
    n_rows, address = len(saved()), ann.page.url
    ann.key("Shift")
    ann.page.get_by_role("button", name="Merge").dblclick(delay=30)
    expect(ann.page.locator("dialog .choice")).to_have_count(1)
    ann.page.locator("dialog input").press("Enter")
    ann.page.keyboard.press("Escape")
    for name in ("EVEN", ""):
        ann.rename(name)
    assert (len(saved()), names().nunique(), ann.page.url) == (n_rows, 2, address)

    # Bob adds to a pile that Ann has renamed, and she takes the name back out of its sight.
    ann.rename("tall")
    while kind_of(added := bob.ids()[0]) or len(bob.ids()) > 1:
        bob.answer()
    expect(bob.page.locator(".choices")).to_contain_text("tall")
    bob.answer()
    assert names()[added] == "tall"
    ann.key("a")
    ann.key("w")
    ann.type("Anna")
    expect(undo).to_contain_text("Renamed “pile A” to “tall”")
    ann.press("u")
    expect(ann.news).to_have_text("Undone: Renamed “pile A” to “tall”")
    assert (names()[added], set(names())) == ("pile A", {"pile A", "odd"})
    bob.open_pile(0)
    bob.rename("mine")
    ann.press("u")
    expect(ann.news).to_contain_text("Not undone")
    assert set(names()) == {"mine", "odd"}

    # A second tab has its own name and question. A copy of a tab shares the question.
    other = join(link, beside=ann)
    other.ids()
    other.key("w")
    other.type("Dee")
    assert other.ids()[0] != (item := ann.ids()[0])
    with ann.page.context.expect_page() as opened:
        ann.page.evaluate("void window.open(location.href)")
    copy = Person(opened.value, link)
    assert copy.ids()[0] == item
    copy.key("/")
    copy.page.locator("dialog .choice").first.wait_for()
    ann.answer()
    n_rows = len(saved())
    copy.acting(copy.type, "odd")
    expect(copy.page.locator("dialog .error")).to_contain_text("already answered")
    assert saved().iloc[n_rows - 1 :][["first", "who"]].to_numpy().tolist() == [[item, "Anna"]]


def test_an_open_workbook_and_a_silent_server_lose_no_answer_and_save_no_wrong_one(serve, join):
    begin_with([31, *range(2, 30)], slips=[31], pairs="q.xlsx")
    server = serve(*TABLE, pairs="q.xlsx")
    ann, lock = join(server.link, "Ann"), Path(".~lock.q.xlsx#")
    while ann.ids() != ["<i>31"]:
        ann.answer()
    expect(ann.page.locator(".badge")).to_have_text(["A second opinion"])
    ann.answer()
    good = Path("q.xlsx").read_bytes(), names().to_dict()

    lock.write_text(LIBREOFFICE_LOCK)
    ann.press(ann.key_for(rightly=False))
    expect(ann.trouble).to_contain_text(re.compile("open in a spreadsheet.*Not saved yet.*lost if"))
    lock.unlink()
    ann.key("u")
    expect(ann.news).to_contain_text("Discarded")
    ann.page.reload()
    item, key = ann.ids()[0], ann.key_for()
    expect(ann.trouble).to_be_hidden()
    assert (Path("q.xlsx").read_bytes(), names().to_dict()) == good

    server.process.send_signal(signal.SIGSTOP)
    ann.key(key)
    expect(ann.trouble).to_contain_text("isn't answering")
    ann.key("k")
    expect(ann.news).to_contain_text("ignored")
    server.process.send_signal(signal.SIGCONT)
    expect(ann.news).to_contain_text(f"Put {item} in")
    expect(ann.trouble).to_be_hidden()

    key = ann.key_for()
    ann.page.context.set_offline(True)
    ann.key(key)
    expect(ann.trouble).to_contain_text(re.compile("can't be reached.*Not saved yet"))
    ann.page.context.set_offline(False)
    expect(ann.trouble).not_to_contain_text("reached")
    ann.press("t")
    expect(ann.trouble).to_be_hidden()
    assert len(names()) == len(good[1]) + 2


def test_a_full_disk_and_a_killed_server_lose_no_answer(serve, join):
    begin_with(range(2, 12))
    server = serve(*TABLE, port=free_port())
    ann = join(server.link, "Ann")
    ann.answer()
    if hasattr(resource, "prlimit"):  # no file may grow, as on a full disk
        item, n_rows = ann.ids(), len(saved())
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        full = Path("q.csv").stat().st_size, limits[1]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, full)
        ann.answer()
        expect(ann.trouble).to_contain_text(re.compile("q.csv: File too large.*Not saved yet"))
        assert (ann.ids(), len(saved())) == (item, n_rows)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        ann.press("t")
        expect(ann.trouble).to_be_hidden()

    ann.answer()
    unsent = ann.ids()
    ann.answer()
    ann.press("u")
    n_saved = len(saved())
    server.kill()
    ann.key("k")
    expect(ann.trouble).to_contain_text(re.compile("can't be reached.*This browser keeps it"))
    server = serve(*TABLE, port=server.port)
    expect(ann.trouble).to_contain_text("Open the link")
    ann = join(server.link, beside=ann)
    assert ann.ids() == unsent  # as Undo left it
    ann.press("t")
    assert saved().iloc[n_saved:, [0, 2]].to_numpy().tolist() == [[unsent[0], "unsure"]]
    ann.go("f")
    expect(ann.page.locator(".classes a")).to_have_count(2)

    ann.key("a")
    key = ann.key_for()
    server.kill()
    ann.key(key)
    expect(ann.trouble).to_contain_text("Not saved yet")
    for name in ("q.csv", "q-piles.csv"):
        Path(name).unlink()
    server = serve(*TABLE, port=server.port)
    ann.page.goto(server.link)
    ann.ids()
    ann.press("t")
    expect(ann.trouble).to_have_text(re.compile("another file of answers.Dismiss"))
    assert not Path("q.csv").exists()

    # Without the secret there is nothing; with it, no file and no ignored column.
    root, visit = f"http://127.0.0.1:{server.port}/", {"seat": "", "who": "", "by_pile": True}
    for path in ("", "setup", "static/app.js", "é/setup", f"{server.link[len(root) : -2]}/setup"):
        assert requests.get(root + path).status_code == 403
    assert requests.post(server.link + "fit", data="{}").status_code == 415  # as a form would
    assert requests.post(server.link + "act", json=visit | {"act": {}}).status_code == 400
    for path in ("static/%2e%2e/routes.py", "q.csv", "result/model", "picture?item=<i>1&column=id"):
        assert not requests.get(server.link + path).ok
    assert "example.org" not in requests.post(server.link + "state", json=visit).text
    assert not requests.post(server.link + "items", json={"query": "example", "n": 9}).json()[
        "total"
    ]


def test_a_few_items_run_out_of_questions_and_no_pile_shows_two_that_differ(serve, join):
    pd.read_csv("items.csv")[:5].to_csv("items.csv", index=False)
    begin_with(range(2, 5))
    with Path("q.csv").open("a") as file:
        file.write("<i>2,<i>4,no,Cy,\n<i>1,<i>2,no,Cy,\n<i>1,<i>4,no,Cy,\n<i>3,<i>0,no,Cy,\n")
    ann = join(serve(*TABLE).link, "")
    while "Nothing is left" not in (title := ann.page.locator("h1").inner_text()):
        if title.endswith("?"):
            ann.press("k")
    expect(ann.page.locator("#status")).to_contain_text("No question is left")
    ann.go("p")
    shown = set(ann.page.locator(".grid a", has_text="even").locator(".id").all_inner_texts())
    assert shown in ({"<i>0", "<i>2"}, {"<i>0", "<i>4"})


def test_the_names_on_the_reports_map_do_not_overlap_on_a_phone(serve, browser, sulearn):
    labels = {f"<i>{n}": f"a rather long name {n % 10}"[::-1] for n in range(100)}
    pd.Series(labels, name="label").to_csv("names.csv", index_label="id")
    sulearn(f"fit {' '.join(TABLE)} --labels names.csv --model m --report report.html")
    with browser.new_page(viewport={"width": 390, "height": 700}) as page:
        page.set_content(Path("report.html").read_text("utf-8"))
        boxes = [name.bounding_box() for name in page.locator("svg text").all()]
    assert len(boxes) > 3
    for a, b in combinations(boxes, 2):
        sides = ("x", "width"), ("y", "height")
        assert any(a[at] + a[size] < b[at] + 1 or b[at] + b[size] < a[at] + 1 for at, size in sides)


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
        assert ann.fits_its_width()
    for kind, name in enumerate(["square", "round"]):
        ann.open_pile(kind)
        assert ann.page.locator(".item img").first.bounding_box()["width"] > 100
        ann.rename(name)
    labels = ann.labels()
    assert labels.tolist() == [["square", "round"][kind_of(file)] for file in labels.index]

    ann.go("e")
    while (left := ann.page.locator("h1").inner_text()) != "0 items to review":
        ann.press("c")
        expect(ann.page.locator("h1")).not_to_have_text(left)
    assert len(pd.read_csv("q-piles.csv")) == 16
