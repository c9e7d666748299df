"""Which packets a decoder may drop when only a rough look is wanted."""

from bisect import bisect, insort

MOST_GAP_S = 0.07  # the finder looks 15 times a second, and misses some dives at 10
REMEMBERED = 32  # packets; none is stored further than this from its neighbours in time


class Skipper:
    """A decoder can drop any frame that no other refers to, but some files have long runs of those.

    So a packet is spared only where the frames that are surely decoded leave no long gap.
    """

    def __init__(self) -> None:
        self._kept_s: list[float] = []

    def spares(self, time_s: float) -> bool:
        """Give it each packet's time of showing, in the order of decoding."""
        kept_s, place = self._kept_s, bisect(self._kept_s, time_s)
        if place == len(kept_s):  # the next is yet to come, and will be as far again
            gap_s = 2 * (time_s - kept_s[-1]) if kept_s else MOST_GAP_S
        else:
            gap_s = kept_s[place] - kept_s[place - 1] if place else MOST_GAP_S
        if gap_s < MOST_GAP_S:
            return True
        insort(kept_s, time_s)
        del kept_s[:-REMEMBERED]
        return False
