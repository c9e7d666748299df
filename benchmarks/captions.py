"""Measures captions against what the broadcast said."""

import math
from collections import Counter

from divescore.scoring.comment.broadcast import contradicts, fingerprint, words_of


def _grams(text, length):
    words = [word for word in words_of(text) if word not in ".,"]
    return Counter(zip(*(words[start:] for start in range(length)), strict=False))


def bleu(captions, remarks, longest=4):
    """Corpus BLEU with one reference each, from 0 to 100."""
    log_precision = 0
    for length in range(1, longest + 1):
        pairs = [
            (_grams(c, length), _grams(r, length)) for c, r in zip(captions, remarks, strict=True)
        ]
        matched = sum((said & true).total() for said, true in pairs)
        if not matched:
            return 0.0
        log_precision += math.log(matched / sum(said.total() for said, _ in pairs)) / longest
    said, true = (sum(_grams(text, 1).total() for text in texts) for texts in (captions, remarks))
    return 100 * math.exp(log_precision + min(1 - true / said, 0))


def best_constant(remarks):
    """The one remark that does best as a caption for all the others."""
    return max(
        remarks,
        key=lambda one: bleu([one] * len(others := [r for r in remarks if r != one]), others, 2),
    )


def show_captions(title, dives):
    """Each dive is its caption, its remark, its labelled `Facts`, and the training remarks."""
    remarked = [(caption, remark) for caption, remark, _, _ in dives if remark]
    false = sum(contradicts(caption, facts) for caption, _, facts, _ in dives)
    repeats = sum(fingerprint(words_of(caption)) in heard for caption, _, _, heard in dives)
    print(
        f"{title:12} BLEU-1 {bleu(*zip(*remarked, strict=True), 1):.1f},"
        f" BLEU-4 {bleu(*zip(*remarked, strict=True)):.1f}; of {len(dives)}, {false} contradict"
        f" the labels, {repeats} repeat a training remark, {len({d[0] for d in dives})} differ"
    )
