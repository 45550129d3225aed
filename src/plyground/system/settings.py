"""The base of every package's settings: frozen, checked, and explained in plain words when wrong."""

import re
from collections.abc import Mapping
from typing import Any, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from plyground.system.errors import UserError, excerpt, suggest


class Settings(BaseModel):
    """A frozen pydantic model that refuses unknown keys, infinities, and `true` in place of a number."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_booleans_as_numbers(cls, value: Any, field: ValidationInfo) -> Any:
        if isinstance(value, bool) and cls.model_fields[str(field.field_name)].annotation not in (bool, bool | None):
            raise ValueError("it is not a switch, so true and false mean nothing here")
        return value

    @classmethod
    def parse(cls, values: Any, origin: str) -> Self:
        """Return the checked settings, or raise a UserError that names the `origin` of the values and the wrong key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
            raise UserError(f"{origin}: {cls._explain(problems[0])}") from None

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        path = [str(part) for part in problem["loc"]]
        key = ".".join(path)
        if problem["type"] == "extra_forbidden":
            section: Any = cls
            for part in path[:-1]:
                section = section.model_fields[part].annotation if get_origin(section) is None else _entry_of(section)
            return f"unknown key {excerpt(key)}. {suggest(path[-1], section.model_fields)}"
        if problem["type"] == "missing":
            return f"'{key}' is missing."
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
        if problem["type"] == "model_type":
            reason = "it should hold keys and values"
        if problem["type"] == "string_pattern_mismatch":
            reason = "it should be an address, written as params.yaml shows"
        if not key:
            return f"{reason}."
        if isinstance(problem["input"], dict | list):
            return f"'{key}': {reason}."
        shown = re.sub(r"(?<=:)[^:@/]*(?=@)", "***", str(problem["input"]))  # a URL's password
        return f"'{key}' is {excerpt(shown)}, but {reason}."


def _entry_of(mapping: Any) -> Any:
    """The settings class in `dict[str, Entry | None]`."""
    return get_args(get_args(mapping)[1])[0]


def is_empty(value: Any) -> bool:
    """For a field's `exclude_if`. A setting that is left out of dumps while unused changes no earlier run's hash."""
    return not value
