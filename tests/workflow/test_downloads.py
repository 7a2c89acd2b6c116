import pytest
from openml_stand_in import serve
from tiny_project import CLOSED_PORT, SCORES, Project


@pytest.fixture
def server():
    with serve() as running:
        yield running


def test_the_workflow_survives_an_outage_and_then_needs_no_server(tmp_path, server):
    settings = {"methods": ["su-squared"], "download_attempts": 1}
    project = Project(tmp_path / "served", local_copies=False, openml_server=server.api, **settings)
    server.faults[1] = "503"
    output = project.run("tiny", "--keep-going", succeeds=False)
    assert output.count("error: Could not download data set 'alpha'") == 1
    assert "Traceback" not in output
    assert [(project.folder / path).exists() for path in SCORES] == [False, True]

    server.faults = {}
    project.run("results/data/alpha/provenance.json")
    server.requests.clear()
    project.configure(openml_server=CLOSED_PORT)
    project.run("tiny")
    assert not server.requests
    assert (project.folder / "figures/tiny.png").read_bytes().startswith(b"\x89PNG")
    table = (project.folder / "results/tiny/table.md").read_text()
    assert "Skipped: alpha at 5,000 unlabeled needs" in table
    assert "Partial run: 1 of 3 methods" in table

    local = Project(tmp_path / "local", **settings)
    local.run(SCORES[0])
    assert not list(local.folder.rglob("beta")), "asking for one data set touched another"
    assert (local.folder / SCORES[0]).read_text() == project.scores()[0]
