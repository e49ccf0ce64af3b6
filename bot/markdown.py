"""Escapes and truncates text for Discord's markdown and length limits."""

import re

# Discord drops a backslash before any punctuation. A colon starts links and emoji, but only
# when something follows it directly.
_MARKUP = re.compile(r"[\\*_~|`<>\[\]@#]|:(?=\S)|^-|(?<=discord)\.", re.IGNORECASE)
# In a link's label a backslash shows as typed, and an emoji or an address can undo the link.
_UNSAFE_IN_LABEL = re.compile(r"[\u2190-\u2bff\U0001f000-\U0001faff©®™‼⁉]|\w\.[a-z]{2}")
# Control characters, and those that would reverse the rest of a line.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def count_utf16_units(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, where an emoji counts as two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def truncate_line(text: str, max_length: int) -> str:
    """Return `text` as one line of at most `max_length`, without escaping it."""
    line = " ".join(_INVISIBLE.sub(" ", text).split())
    if count_utf16_units(line) <= max_length:
        return line
    return (
        line.encode("utf-16-le", "replace")[: 2 * (max_length - 1)].decode("utf-16-le", "ignore")
        + "…"
    )


def escape_markdown(text: str, max_length: int) -> str:
    """Truncate `text` to `max_length` and escape it, which at most doubles its length."""
    return _MARKUP.sub(r"\\\g<0>", truncate_line(text, max_length))


def escape_message(text: str, max_length: int) -> str:
    """Truncate `text` to `max_length` and escape it, except for its code spans."""
    pieces = re.split(r"(`[^`]+`)", truncate_line(text, max_length))
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)


def format_link(text: str, url: str, max_length: int) -> str:
    """Link `text`, truncated to `max_length`, to `url`; unsafe text stays outside the label."""
    label = escape_markdown(text, max_length)
    if "\\" in label or _UNSAFE_IN_LABEL.search(label) or not label:
        return f"{label} [(listen)]({url})"
    return f"[{label}]({url})"


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, pluralized unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
