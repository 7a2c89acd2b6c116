"""MkDocs hooks: lay the site out like the repository, run the examples and list the API."""

import inspect
import io
import json
import re
import runpy
import warnings
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import sulearn
from sulearn.registry import METHODS

ROOT = Path(__file__).parents[1]
# Each keeps its path, so one relative link serves both a checkout and the site.
SOURCES = (
    *("README.md", "CHANGELOG.md", "CITATION.cff", "LICENSE", "config/README.md"),
    *("docs/**/*.*", "results/reference/**/*.*", "figures/reference/*"),
)
EXAMPLE_LINK = re.compile(r"^\[.*\]\(\.\./(examples/\w+\.py)\)$", re.MULTILINE)
CONSTANT = re.compile(r"^[A-Z_, ]+ = .*$", re.MULTILINE)
NO_HELPERS = "!^(_|check_)"
SHARED_BY_BASELINES = {
    f"sulearn.baselines.{name}"
    for name in ("checks", "information.lsmi", "learner", "lloyd", "network", "risks.row_risks")
}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [path.relative_to(ROOT) for pattern in SOURCES for path in ROOT.glob(pattern)]
    ours = [File(path.as_posix(), str(ROOT), config.site_dir, False) for path in paths]
    return Files([*theme, *ours])


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    if page.file.src_uri.startswith("results/"):
        page.meta |= {"search": {"exclude": True}, "hide": ["navigation", "toc"]}
        markdown = f"# {page.file.src_uri}\n\n{markdown}"

    def show_example(link: re.Match[str]) -> str:
        script = Path(link[1])
        printed, picture = run_example(ROOT / script)
        files.append(File.generated(config, script.with_suffix(".png").as_posix(), content=picture))
        return (
            f'```python title="{script}"\n{(ROOT / script).read_text(encoding="utf-8")}```\n\n'
            f"```text\n{printed}```\n\n![What {script} draws](../{script.with_suffix('.png')})"
        )

    public = [f"{module}.{name}" for name, module in sulearn.PUBLIC_MODULES.items()]
    methods = {method.estimator.replace(":", ".") for method in METHODS.values()} - {*public}
    baselines = {name for name in methods if name.startswith("sulearn.baselines.")}
    modules = {name.rpartition(".")[0] for name in baselines} | SHARED_BY_BASELINES
    listings = {
        "<!-- public names -->": directives(public, show_root_full_path=False),
        "<!-- other methods -->": directives(sorted(methods - baselines), filters=[NO_HELPERS]),
        "<!-- baselines -->": "\n\n".join(
            describe_baselines(m, baselines) for m in sorted(modules)
        ),
    }
    for marker, listing in listings.items():
        markdown = markdown.replace(marker, listing)
    return EXAMPLE_LINK.sub(show_example, markdown)


def directives(paths: list[str], **options: object) -> str:
    """Ask mkdocstrings for each object's reference."""
    return "\n\n".join(f"::: {path}\n    options: {json.dumps(options)}" for path in paths)


def describe_baselines(module: str, estimators: set[str]) -> str:
    """A module's formulas and constants, which the manual leaves to it, and then its estimators."""
    constants = CONSTANT.findall(inspect.getsource(import_module(module)))
    block = "\n".join(["```python", *constants, "```"]) * bool(constants)
    own = sorted(name for name in estimators if name.rpartition(".")[0] == module)
    classes = directives(own, filters=[NO_HELPERS], heading_level=4, show_root_full_path=False)
    return "\n\n".join([directives([module], members=False), block, classes])


def run_example(script: Path) -> tuple[str, bytes]:
    """Return what a script prints, and its figure as a PNG."""
    plt.switch_backend("agg")
    with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*non-interactive")  # from plt.show()
        runpy.run_path(str(script), run_name="__main__")
    (number,) = plt.get_fignums()
    picture = io.BytesIO()
    plt.figure(number).savefig(picture, dpi=130)
    plt.close(number)
    return printed.getvalue(), picture.getvalue()
