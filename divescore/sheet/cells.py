"""What one cell says, in the ways that coaches and spreadsheets write it."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from divescore.errors import DivescoreError
from divescore.rules import check_height

BEST_AWARD = 10.0
# Wide enough for any dive that the formula prices, and narrow enough to catch a lost point.
DD_RANGE = (0.5, 6.0)

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_DATE = r"\d{4}-\d\d-\d\d.*|\d\d?[/.-]\d\d?[/.-](\d{4}|0\d)|\d\d?-[a-z]{3}(-\d+)?"
# A spreadsheet runs a cell that starts like this. Plain negative numbers are safe.
_FORMULA = re.compile(r"(?!-[\d.,]+$)'*[=+\-@\t\r]")
_DAY_ORDERS = ("%Y %m %d", "%y %m %d", "%Y %b %d") + tuple(
    f"{order} {year}" for order in ("%d %m", "%m %d", "%d %b", "%b %d") for year in ("%Y", "%y")
)


def guard(text: str) -> str:
    """Text as it goes into a CSV, so that no spreadsheet takes it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def number(text: str, meaning: str = "a number") -> float:
    """A number from 0 up, with a decimal point, a decimal comma or a half."""
    digits = _halves(text)
    if re.fullmatch(_NUMBER, digits):
        return float(digits.replace(",", "."))
    if re.fullmatch(_DATE, text, re.IGNORECASE):
        raise DivescoreError(f"{text!r} is a date, not {meaning}: make the cell text and retype it")
    raise DivescoreError(f"{text!r} is not {meaning}")


def award(text: str) -> float:
    value = number(text, "an award")
    if value > BEST_AWARD:
        raise DivescoreError(f"{text!r} is not an award from 0 to 10")
    return value


def awards(text: str) -> tuple[float, ...]:
    """One award, or a panel's three or more with spaces, slashes or semicolons between."""
    parts = re.split(r",?\s+|\s*[/;]\s*", re.sub(r"\s*([/;])\s*", r"\1", _halves(text)))
    if len(parts) < 3 or re.fullmatch(_DATE, text):
        parts = [text]
    return tuple(map(award, parts))


def dd(text: str) -> float:
    value = number(text, "a DD")
    if not DD_RANGE[0] <= value <= DD_RANGE[1]:
        raise DivescoreError(f"{text!r} is not a DD, such as 2.4")
    return value


def height_m(text: str) -> float:
    bare = re.sub(r"(?i)(?<=[\d½])[\s-]*(m|met(er|re)s?)(\s+(\w*board|platform))?$", "", text)
    value = number(bare, "a height in metres")
    check_height(None, value)
    return value


def time_s(text: str) -> float:
    """Seconds, m:ss or h:mm:ss."""
    clock = re.fullmatch(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)", text)
    if clock:
        hours, minutes, seconds = map(number, clock.groups("0"))
        # Excel saves a typed 25:10 as 25:10:00, and no recording lasts a day.
        if hours >= 24 and not seconds:
            return 60 * hours + minutes
        return 3600 * hours + 60 * minutes + seconds
    if re.fullmatch(r"[1-9]\d?,\d{3}", text):
        raise DivescoreError(f"{text!r} can be read two ways: write it without the comma")
    return number(re.sub(r"(?<=\d)\s*s$", "", text), "a time in the video, such as 185 or 3:05")


@lru_cache(maxsize=1024)
def day(text: str) -> date | None:
    """The date that a cell names, or None: "Monday" is no date, and 3/1/2027 is two."""
    days = possible_days(text)
    return min(days) if len(days) == 1 else None


def possible_days(text: str) -> frozenset[date]:
    """Each date that the text is in some country's order. A weekday or a time is passed over."""
    text = re.sub(r"[t\s]\d\d?:\d\d.*|\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "", text.lower())
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    plain = " ".join(word if word.isdecimal() else word[:3] for word in words)
    return _readings(plain) if len(words) == 3 else frozenset()


@lru_cache(maxsize=4096)
def _readings(plain: str) -> frozenset[date]:
    days = set()
    for order in _DAY_ORDERS:
        with suppress(ValueError):
            days.add(datetime.strptime(plain, order).date())
    return frozenset(days)


def _halves(text: str) -> str:
    return re.sub(r"\s*(?:½|(?<![\d/.,])1/2(?![\d/]))", ".5", text)
