"""The divers at a practice: their keys, and whose turn each dive was."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from divescore.names import name_key, name_order
from divescore.venue import KnownDive

FREE_KEYS = "abgijklmopqrtvwyz"  # the letters that the page and its player leave
RECENT = 12  # divers from earlier practices who are offered


class Roster:
    """Each diver has one spelling and, while letters last, a key that does not change."""

    def __init__(self, order: Sequence[str], earlier: Iterable[KnownDive]) -> None:
        latest = sorted(earlier, key=lambda dive: (-dive.changed_ns, -dive.id))
        names = dict.fromkeys(dive.diver for dive in latest if dive.diver)
        self._spellings = {name_key(name): name for name in (*reversed(names), *order)}
        self._keys: dict[str, str] = {}
        for name in order or sorted(list(names)[:RECENT], key=name_order):
            self.enrol(name)

    def enrol(self, name: str) -> str:
        """Gives the name as it was first spelled."""
        if not name_key(name):
            return ""
        name = self._spellings.setdefault(name_key(name), name)
        if name not in self._keys:
            plain = unicodedata.normalize("NFKD", name_key(name))
            wishes = "".join(word[0] for word in plain.split()) + plain + FREE_KEYS
            free = set(FREE_KEYS) - set(self._keys.values())
            self._keys[name] = next((key for key in wishes if key in free), "")
        return name

    def chips(self) -> list[dict[str, str]]:
        return [{"name": name, "key": key} for name, key in self._keys.items()]

    def names(self) -> list[str]:
        return sorted(self._spellings.values(), key=name_order)


def turns(order: Sequence[str], dives: Iterable[KnownDive]) -> Iterator[str]:
    """Whose turn each dive was, or "" where the coach has said. The rotation goes on from a diver
    who is named, and waits for one who is not in it."""
    keys, place = [name_key(name) for name in order], 0
    for dive in dives:
        named = name_key(dive.said.diver)
        yield "" if named or dive.said.not_a_dive else order[place]
        if dive.said.not_a_dive or (named and named not in keys):
            continue
        ahead = (keys[place:] + keys[:place]).index(named) if named else 0
        place = (place + ahead + 1) % len(order)
