"""However a run is made or broken, it ends with the same scores."""

import os
import resource
import signal
import time
from itertools import islice

import pytest
from tiny_project import SCORES, TINY, Project, fitted

NARROW = {"datasets": ["alpha"], "methods": ["su-squared"]}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("plain"), **NARROW)
    project.run(SCORES[0])
    assert not list(project.folder.glob("results/**/beta")), "one data set touched another"
    scores = project.scores()
    assert len({line.split(",")[10] for line in scores[0].splitlines()}) > 4, "too few to compare"
    return scores


def test_blocks_trials_and_other_settings_change_no_score(tmp_path, expected):
    project = Project(tmp_path, block_size=2, trials=2, **NARROW)
    project.run(SCORES[0])
    output = project.run(SCORES[0], "--config", "trials=4", cores=2)
    assert {trials for *_, trials in fitted(output)} == {"2-3"}
    assert project.scores() == expected

    fewer = [{**TINY["settings"][0], "n_unlabeled": [80, 5000]}]
    project.configure(experiments={"tiny": {**TINY, "settings": fewer}})
    project.run(SCORES[0])
    rows = project.scores()[0].splitlines()
    assert len(rows) == 1 + 2 * 2
    assert set(rows) < set(expected[0].splitlines())


def test_a_full_disk_and_a_kill_are_mended_by_the_documented_commands(tmp_path, expected):
    def fill_disk():  # writes fail past this size, which is less than the features take
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))

    project = Project(tmp_path, **NARROW)
    output = project.run(SCORES[0], succeeds=False, preexec_fn=fill_disk)
    assert "(log: logs/prepare_data/" in output
    assert not [path for path in (project.folder / "results").rglob("*") if path.is_file()]

    with project.start(SCORES[0], start_new_session=True) as process:
        assert (
            len(list(islice((line for line in process.stdout if line.startswith("Job ")), 3))) == 3
        )
        time.sleep(0.3)
        os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL
    project.run(SCORES[0], "--unlock")
    project.run(SCORES[0])
    assert project.scores() == expected
