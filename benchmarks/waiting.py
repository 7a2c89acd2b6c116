"""How long a person waits for the next question in the browser, on a small and a large table.

A simulated person answers twice a second, through the page's own requests, while the server plans
and measures in the background. The wait runs from sending an act to having the next question, and
is by the clock, so a busy machine lengthens it; its CPU time is given too. The tables are made up:
20 numbers, and 10 classes.

It also times the opening of a pile of 200 items and of one of 20,000, which lie in one table.
"""

import time
from functools import partial

import numpy as np
import pandas as pd
from flask.testing import FlaskClient
from harness import timed
from sklearn.datasets import make_blobs, make_classification

from sulearn.app.browser.cards import Cards
from sulearn.app.browser.desk import Desk
from sulearn.app.browser.results import Results
from sulearn.app.browser.routes import build_app
from sulearn.arrays import Labels
from sulearn.sorting.background import Background
from sulearn.sorting.interview import Interview
from sulearn.sorting.sorting import Sorting
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME

SIZES = ((1_500, 100), (100_000, 1_000))  # items, and answers before the timed ones
N_TIMED, READING = 30, 0.5


def answer_in_batches(sorting: Sorting, classes: Labels, n_answers: int) -> None:
    for _ in range(10):
        sorting.add_batch(n_answers // 10)
        blank = [row for row in sorting.answers.rows if row.verdict == BLANK]
        verdicts = [SAME if classes[r.first] == classes[r.second] else DIFFERENT for r in blank]
        filled = (row._replace(verdict=v) for row, v in zip(blank, verdicts, strict=True))
        sorting.answers.apply(list(zip(blank, filled, strict=True)))


def connect(interview: Interview, background: Background) -> FlaskClient:
    sorting = interview.sorting
    desk = Desk(interview, background, Cards(sorting.items, sorting.shown), "", fixed_port=True)
    return build_app(desk, Results(sorting, background, ""), "x").test_client()


def right_act(shown: dict, classes: Labels) -> dict:
    own = classes[int(shown["first"])]
    alike = [i for i in shown["choices"] or [shown["second"]] if classes[int(i)] == own]
    if shown["choices"]:
        return {"kind": "choose", "value": alike[0]} if alike else {"kind": "unsure"}
    return {"kind": "same" if alike else "different"}


def waits(post: partial, by_pile: bool, classes: Labels) -> np.ndarray:
    """Return a row for each wait: its seconds by the clock, and of this thread's CPU."""
    visit, seconds = {"seat": "", "who": "", "by_pile": by_pile}, []
    question = post("/x/state", json=visit).json["question"]
    for _ in range(N_TIMED):
        time.sleep(READING)
        act = right_act(question["shown"], classes) | {"shown": question["shown"]}
        start = np.array([time.perf_counter(), time.thread_time()])
        question = post("/x/act", json=visit | {"act": act}).json["question"]
        while not question:
            time.sleep(0.15)  # as the page does
            question = post("/x/state", json=visit).json["question"]
        seconds.append([time.perf_counter(), time.thread_time()] - start)
    return np.array(seconds)


def time_table(n_items: int, n_answers: int) -> dict[str, float]:
    """Return the waits in milliseconds."""
    X, classes = make_classification(
        n_items, 20, n_informative=8, n_classes=10, class_sep=2, random_state=0
    )
    sorting = Sorting(pd.DataFrame(X).add_prefix("x"))
    interview = Interview(sorting, offers_piles=True)
    answer_in_batches(sorting, classes, n_answers)
    start = time.perf_counter()
    interview.replan()
    times = {"plan, unseen": time.perf_counter() - start}
    with Background(interview) as background:
        client = connect(interview, background)
        for way in ("pairs", "piles"):
            seconds, cpu = waits(client.post, way == "piles", classes).T
            times |= {f"{way}, median": np.median(seconds), f"{way}, longest": max(seconds)}
            times[f"{way}, median CPU"] = np.median(cpu)
    return {name: 1000 * seconds for name, seconds in times.items()}


def time_opening() -> dict[int, float]:
    """Return the milliseconds of CPU time for a pile's first 40 items, by the pile's size."""
    X, classes = make_blobs([200, 20_000], 20, random_state=0)
    sorting = Sorting(pd.DataFrame(X).add_prefix("x"))
    sorting.names.apply(
        {int(i): f"kind {k}" for k in (0, 1) for i in np.flatnonzero(classes == k)[:10]}
    )
    background = Background(interview := Interview(sorting, offers_piles=True))
    background.catch_up()
    client, times = connect(interview, background), {}
    for pile in client.get("/x/piles").json["piles"]:
        opening = partial(client.post, "/x/items", json={"pile": pile["key"], "n": 40})
        times[pile["size"]] = round(1000 * timed(opening, repeats=20)[0], 1)
    return times


def main() -> None:
    print("Opening a pile:", time_opening())
    table = pd.DataFrame({f"{n:,} items, {m:,} answers": time_table(n, m) for n, m in SIZES})
    print(table.assign(ratio=table.iloc[:, 1] / table.iloc[:, 0]).round(1).to_string())


if __name__ == "__main__":
    main()
