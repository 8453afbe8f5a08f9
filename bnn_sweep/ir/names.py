"""When two spellings of a column's name, a label or a category mean the same."""

import unicodedata


def tidy(text: str) -> str:
    """The text in composed Unicode, without surrounding spaces."""
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """A key that ignores case, spacing, letter width and a closing full stop."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return key.removesuffix(".") or key
