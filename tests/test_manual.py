import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[1]


def python_blocks(page):
    text = (REPOSITORY / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_readme_example_prints_what_its_comments_say(capsys):
    (code,) = python_blocks("README.md")
    exec(code, {})
    promised = re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised


@pytest.mark.parametrize("page", ["baselines", "library"])
def test_a_pages_examples_run_as_printed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = python_blocks(f"docs/{page}.md")
    assert blocks
    exec("\n".join(blocks), {})
