"""Looks for a text on which a pattern takes more than linear time.

Such a text is always a prefix, a repeated substring, and a suffix that fails the match. Prefixes
and substrings are cut from random walks through the pattern itself.
"""

import random
import re
import signal
import time
from contextlib import contextmanager
from re import _constants as op
from re import _parser

_ALPHABET = " \t\n0179aAzZ_-–.,:;/\\|'\"()[]{}<>@#*&+=?!%é\0"
_CATEGORIES = {
    op.CATEGORY_DIGIT: r"\d",
    op.CATEGORY_NOT_DIGIT: r"\D",
    op.CATEGORY_SPACE: r"\s",
    op.CATEGORY_NOT_SPACE: r"\S",
    op.CATEGORY_WORD: r"\w",
    op.CATEGORY_NOT_WORD: r"\W",
}
_WALKS = 12
_TEXTS = 120
_SHORT, _GROWTH = 3_000, 8
# Linear patterns read a short text in a tenth of this. Only slower ones are timed with care.
_SUSPECT_SECONDS = 0.001
# Linear time grows 8 times and quadratic 64.
_MAX_SLOWDOWN = 3 * _GROWTH
# Linear patterns read a long text in milliseconds.
_TIMEOUT_SECONDS = 0.5


def find_slow_text(use, seed=0):
    """A description of a text that shows faster than linear growth, or None."""
    generator = random.Random(seed)
    for start, repeated, end in _generate_texts(use.pattern, generator):

        def seconds(length, start=start, repeated=repeated, end=end):
            text = start + repeated * (length // len(repeated)) + end
            return _measure_seconds(
                use, text if isinstance(use.pattern.pattern, str) else text.encode()
            )

        try:
            if seconds(_SHORT) < _SUSPECT_SECONDS:
                continue
            # The machine's other work can only add time, so a pattern passes if it ever does.
            if any(seconds(_SHORT * _GROWTH) < _MAX_SLOWDOWN * seconds(_SHORT) for _ in range(3)):
                continue
        except TimeoutError:
            pass
        return f"{start!r} + {repeated!r} * n + {end!r}"
    return None


def _measure_seconds(use, text):
    with _cpu_limit(_TIMEOUT_SECONDS):
        start_time = time.thread_time()
        use.run(text)
        return time.thread_time() - start_time


@contextmanager
def _cpu_limit(seconds):
    def raise_timeout(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, raise_timeout)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _generate_texts(pattern, generator):
    """First each repeat of the pattern with what leads up to it, then other stretches."""
    tree = _parser.parse(pattern.pattern, pattern.flags)
    repeats, others = {}, {}
    for _ in range(_WALKS):
        pieces = list(_walk(tree, generator))
        texts = [text for text, _ in pieces]
        for last, (text, is_repeated) in enumerate(pieces):
            first = generator.randint(0, last)
            if is_repeated:
                repeats["".join(texts[:last]), text] = None
            others["", "".join(texts[: last + 1])] = None
            others["".join(texts[:first]), "".join(texts[first : last + 1])] = None
    for group in (repeats, others):
        usable = [pair for pair in group if pair[1]]
        for start, repeated in generator.sample(usable, min(len(usable), _TEXTS)):
            yield start, repeated, generator.choice(["", "\0", "!\n!", "\0!", "x\0"])


def _walk(tree, generator):
    """The pieces of a text that the pattern may well match, and whether each can be repeated."""
    for code, value in tree:
        if code in (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT):
            minimum, maximum, inner = value
            for _ in range(min(maximum, minimum + generator.choice([0, 1, 1, 1]))):
                pieces = list(_walk(inner, generator))
                yield from pieces if len(pieces) > 1 else ()
                if len(pieces) == 1 or maximum > 1:
                    yield "".join(text for text, _ in pieces), maximum > 1
        elif code is op.BRANCH:
            yield from _walk(generator.choice(value[1]), generator)
        elif code in (op.SUBPATTERN, op.ASSERT, op.ASSERT_NOT):
            if code is op.SUBPATTERN or generator.random() < 0.5:
                yield from _walk(value[-1], generator)
        elif code is op.ATOMIC_GROUP:
            yield from _walk(value, generator)
        elif code is op.LITERAL:
            yield chr(value), False
        elif code in (op.IN, op.ANY, op.NOT_LITERAL):
            yield generator.choice(_list_members(value) if code is op.IN else " a1"), False


def _list_members(items):
    """Characters of a class, with those that other classes are likely to share given more often."""
    members = ""
    for code, value in items:
        if code is op.LITERAL:
            members += chr(value)
        elif code is op.RANGE:
            members += "".join(map(chr, value)) + re.sub(_negate_range(*value), "", _ALPHABET)
        elif code is op.CATEGORY:
            members += "".join(re.findall(_CATEGORIES[value], _ALPHABET))
    if items[0][0] is op.NEGATE:
        members = "".join(item for item in _ALPHABET if item not in members) or "☃"
    return members + "".join(item for item in " a1" if item in members) * (len(members) // 3)


def _negate_range(low, high):
    return f"[^{re.escape(chr(low))}-{re.escape(chr(high))}]"
