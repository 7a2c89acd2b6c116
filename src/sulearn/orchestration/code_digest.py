"""Make code a dependency of the jobs that run it. Snakemake itself ignores imported modules."""

import ast
import hashlib
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from sulearn import PUBLIC_MODULES

# Adding a method must not refit the others. A method's own entry is a parameter of its jobs.
_UNTRACKED = {"sulearn.registry"}


@cache
def code_digest(*modules: str) -> str:
    """Hash the modules and all of sulearn that they import, ignoring comments and docstrings."""
    digest = hashlib.sha256()
    for module in sorted(imported_modules(*modules)):
        digest.update(f"{module}\n{_parse(module)[0]}\n".encode())
    return digest.hexdigest()[:16]


def imported_modules(*modules: str) -> set[str]:
    """Return the modules and their transitive sulearn imports, those inside functions too."""
    for module in modules:
        if not _source(module).is_file():
            raise ValueError(f"There is no module {module}; a method's file belongs in sulearn.")
    found: set[str] = set()
    pending = set(modules)
    while pending:
        found |= pending
        pending = {name for module in pending for name in _parse(module)[1]} - found - _UNTRACKED
    return found


def _source(module: str) -> Traversable:
    return files("sulearn") / f"{module.removeprefix('sulearn.').replace('.', '/')}.py"


@cache
def _parse(module: str) -> tuple[str, set[str]]:
    tree = ast.parse(_source(module).read_bytes())
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= _names_imported_from(node, module)
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    ours = {name for name in names if name.startswith("sulearn.") and _source(name).is_file()}
    return ast.unparse(tree), ours


def _names_imported_from(node: ast.ImportFrom, importer: str) -> set[str]:
    parents = importer.split(".")[: -node.level] if node.level else []
    package = ".".join([*parents, *filter(None, [node.module])])
    names = {package, *(f"{package}.{alias.name}" for alias in node.names)}
    if package == "sulearn":
        names |= {
            PUBLIC_MODULES[alias.name] for alias in node.names if alias.name in PUBLIC_MODULES
        }
    return names
