"""Errors that the user can fix, and helpers for wording their messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Bad input. The message names the cause and the fix. The command line prints it and exits with status 2."""


class TrackingUnreachableError(UserError):
    """The MLflow server does not answer. Work goes on without it, and is sent later."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the nearest choice, or else all of them."""
    names = list(choices)
    if nearest := get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def excerpt(text: str, length: int = 60) -> str:
    """The user's text, quoted and short enough for a one-line message."""
    return repr(text if len(text) <= length else text[:length] + "...")
