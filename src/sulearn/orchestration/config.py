"""Check the workflow's config, and refuse a mistake at once with the valid names."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from sulearn.registry import METHODS


class ConfigError(ValueError):
    """The config asks for something that does not exist or cannot be done."""


def check_config(config: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    """Return the config, with ``datasets`` and ``methods`` as lists or None."""
    checked = dict(config)
    for key in ("datasets", "methods"):
        if isinstance(checked[key], str):  # as in --config datasets=magic,adult
            checked[key] = [name.strip() for name in checked[key].split(",")]
    if error := best_match(Draft202012Validator(schema).iter_errors(checked)):
        raise ConfigError(_explain(error))

    _require_known("data set", checked["datasets"] or [], checked["sources"], "datasets")
    _require_known("method", checked["methods"] or [], METHODS, "methods")
    for name, experiment in checked["experiments"].items():
        place = f"experiments.{name}"
        _require_known("data set", experiment.get("datasets", []), checked["sources"], place)
        _require_known("method", experiment.get("methods", []), METHODS, place)
    for name, source in checked["sources"].items():
        joins = source.get("experiments", [])
        _require_known("experiment", joins, checked["experiments"], f"sources.{name}")
    return checked


def _require_known(kind: str, names: Iterable[str], valid: Collection[str], place: str) -> None:
    for name in names:
        if name not in valid:
            raise ConfigError(_unknown(kind, name, valid, place))


def _unknown(kind: str, name: str, valid: Collection[str], place: str) -> str:
    guess = "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, valid, n=1))
    return f"Unknown {kind} {name!r} in {place}.{guess} Valid {kind}s: {', '.join(sorted(valid))}."


def _explain(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path)) or "the config"
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        keys: Any = error.instance
        unknown = next(key for key in keys if key not in schema["properties"])
        return _unknown("key", str(unknown), schema["properties"], place)
    problem = "" if error.validator in ("oneOf", "anyOf", "not") else f" {error.message}."
    return f"Invalid value for {place}:{problem} {schema.get('description', '')}".rstrip()
