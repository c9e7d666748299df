"""Divers' names: which are the same, and in what order they are listed."""

import re
import unicodedata

LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "\u0131": "i"})


def name_key(name: str) -> str:
    """The same for names that differ only in case, spacing or Unicode form. Accents count."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())
    visible = "".join(each for each in folded if unicodedata.category(each) != "Cf")
    return " ".join(visible.split())


def name_order(name: str) -> tuple[bool, list[str], str]:
    """A sort key: accented letters beside their plain ones, 2 before 10, and no name last."""
    key = name_key(name)
    letters = unicodedata.normalize("NFKD", key)
    plain = "".join(_plain(each) for each in letters if not unicodedata.combining(each))
    parts = re.split(r"([0-9]+)", plain.translate(LIGATURES))
    parts[1::2] = (f"{len(n := number.lstrip('0')):09}{n}" for number in parts[1::2])
    return not key, parts, key


def _plain(letter: str) -> str:
    """Letters such as ø and ł do not decompose, but Unicode names them after their base."""
    found = re.match(r"LATIN SMALL LETTER (\w) WITH ", unicodedata.name(letter, ""))
    return found[1].lower() if found else letter
