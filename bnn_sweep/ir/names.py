"""When two spellings of a column's name, a label, a category or a missing value mean the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

_WHOLE_NUMBER = re.compile(r"\s*(-?)0*(\d+)(?:[.,]0)?\s*")


def tidy(text: str) -> str:
    """The text in composed Unicode, without surrounding spaces."""
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """A key that ignores case, spacing, letter width and a closing full stop."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return key.removesuffix(".") or key


def whole_number(text: str) -> str | None:
    """A key under which 7, 007 and 7.0 are one: pandas writes the last, and a spreadsheet drops the zeros."""
    return match[1] + match[2] if (match := _WHOLE_NUMBER.fullmatch(text)) else None


def by_whole_number(categories: Iterable[str]) -> dict[str, str]:
    """The categories that are the only spelling of a whole number, under its key."""
    keys = {word: whole_number(word) for word in categories}
    counts = Counter(keys.values())
    return {key: word for word, key in keys.items() if key and counts[key] == 1}


def numbers_among(words: Iterable[str]) -> list[float]:
    """The values of the words that are numbers. A fraction counts also as single precision has it."""
    numbers = []
    for word in words:
        with suppress(ValueError), np.errstate(all="ignore"):
            number = float(re.sub(r",(?!\d{3}$)", ".", word.strip()))
            numbers += [number] if number.is_integer() else [number, float(np.float32(number)) or number]
    return list(dict.fromkeys(numbers))
