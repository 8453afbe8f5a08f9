"""The errors that reach a user as one line, without a traceback."""

import re
import shlex
from collections.abc import Iterable
from difflib import get_close_matches

_PLAIN_LIST = r"\[[\w./?#+-]*\]"


class UserError(Exception):
    """Something that the user can mend. The message names the thing, the cause and the next step."""


class CheckError(UserError):
    """A circuit or a converted network does not answer as its source does."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise UserError(message)


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the known names closest to a mistyped one."""
    names = list(known)
    if close := get_close_matches(name, names, n=3):
        return "Did you mean " + " or ".join(f'"{printable(other)}"' for other in close) + "?"
    return "Choose from " + printable(", ".join(names[:20])) + (", …" if len(names) > 20 else ".")


def printable(text: str) -> str:
    """A user's text must not be able to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def as_list(key: str, item: str) -> str:
    """The word `key=[item]`, quoted so that it can be pasted into a shell."""
    item = printable(item)
    listed = '["' + item.replace('"', '""') + '"]' if re.search("[,\"']", item) else f"[{item}]"
    return f"{key}={listed if re.fullmatch(_PLAIN_LIST, listed) else shlex.quote(listed)}"


def as_user_error(error: UserError | OSError | MemoryError) -> UserError:
    """Word what the machine refused, such as a missing file or a full disk."""
    if isinstance(error, MemoryError):
        return UserError("The machine ran out of memory. Use fewer rows, or fewer launcher.workers.")
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return UserError(f"{place}{error.strerror or error}.")
    return error
