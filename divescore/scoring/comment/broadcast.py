"""Captions in the manner of television: their words, and whether they fit a dive."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from divescore.rules import Dive
from divescore.rules.difficulty import LOWEST_PLATFORM_M

PRAISE_FROM, SCORN_UNDER = 7.0, 7.5  # awards
_NEUTRAL = {
    r"\bs?he's\b": "the diver's",
    r"\bs?he'd\b": "the diver had",
    r"\bs?he'll\b": "they'll",
    r"\bs?he\b": "the diver",
    r"\b(him|her)self\b": "themselves",
    r"\bhim\b": "them",
    r"\b(his|hers?)\b": "their",
}
# What a clause claims, unless it is denied.
_CLAIMS = {
    "short": r"\bshort\b|under-?rotat",
    "over": r"\bover\b|overcook|overdo|past (the )?vertical",
    "vertical": r"(?<!of )(?<!of the )(?<!past )(?<!past the )\bvertical",
    "small": r"(zero|minimal|very little|tiny) splash|\brip|minimi[sz]|splash down|\bclean",
    "big": r"(big|bigger|biggest|major|huge|heavy|lots? of|much) (splash|water)",
    "praise": r"very (good|nice)|beautiful|great|lovely|excellent|brilliant|superb|perfect",
    "scorn": r"terrible|\bpoor|wrong|awful|disast",
    "tuck": r"\btuck",
    "pike": r"\bpike",
    "twist": r"\btwist",
    "armstand": r"armstand|handstand",
    "platform": r"platform|tower",
}
_DENIAL = r"\b(not?|never|without)\b|n't\b"


@dataclass(frozen=True)
class Facts:
    """What is known of a dive. A blank word is unknown."""

    dive: Dive
    height_m: float
    award: float
    rotation: str
    splash: str


def words_of(remark: str) -> list[str]:
    """Words, commas and full stops, with no word that tells a diver's sex."""
    text = remark.lower().replace("’", "'")
    for pattern, neutral in _NEUTRAL.items():
        text = re.sub(pattern, neutral, text)
    return re.findall(r"[a-z]+(?:['-][a-z]+)*|[.,]", re.sub(r"[;:!?]", ".", text))


def sentence(words: Iterable[str]) -> str:
    text = re.sub(r" ([.,])", r"\1", " ".join(words)).rstrip(".,") + "."
    return re.sub(r"(^|\. )\w", lambda start: start[0].upper(), text)


def fingerprint(words: Iterable[str]) -> str:
    """Tells that a remark has been heard before, without keeping it."""
    return sha256(" ".join(w for w in words if w not in ".,").encode()).hexdigest()[:8]


def claims(text: str) -> set[str]:
    made = set()
    for clause in re.split(r"[.,]|\b(?:but|and)\b", text.lower()):
        denied = "not " * bool(re.search(_DENIAL, clause))
        made |= {denied + claim for claim, pattern in _CLAIMS.items() if re.search(pattern, clause)}
    if re.search(r"\bno splash", text.lower()):
        made.add("small")
    return made


def contradicts(text: str, facts: Facts) -> bool:
    dive, rotation, splash = facts.dive, facts.rotation, facts.splash
    false = {
        **{word: rotation not in ("", word) for word in ("short", "vertical", "over")},
        "not vertical": rotation == "vertical",
        "small": splash in ("some", "big"),
        "big": splash == "small",
        "not small": splash == "small",
        "praise": facts.award < PRAISE_FROM,
        "scorn": facts.award >= SCORN_UNDER,
        "tuck": dive.position != "C",
        "pike": dive.position not in "BD",
        "twist": not dive.half_twists,
        "armstand": not dive.armstand,
        "platform": facts.height_m < LOWEST_PLATFORM_M,
    }
    return any(false.get(claim) for claim in claims(text))
