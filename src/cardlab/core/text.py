"""Text as people's editors and spreadsheets save it."""

import unicodedata

from bs4.dammit import UnicodeDammit

_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("\0\u200b\ufeff"))


def decode(content: bytes) -> str:
    """By the byte-order mark, else as UTF-8, else as Windows-1252. Libraries that guess misread short UTF-8 files."""
    return (UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "") if content else ""


def tidy(text: str) -> str:
    """Plain dashes, plain digits and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_DASHES).split())
