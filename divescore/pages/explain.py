"""An evaluation in plain words."""

from collections.abc import Iterator, Sequence
from statistics import mean

from divescore.scoring.evaluate import Evaluation, Figure, Pair

LEAST_BIAS = 0.2  # of a mark; less is not worth a sentence
FEW_DIVES = 20
# By the end of a figure's name. The first that fits is taken.
MEANINGS = {
    "dives_not_found": "Rows of the sheet for which no dive was found.",
    "_blank": "Dives for which divescore gave none.",
    "_rank_correlation": "1 if both put the dives in the same order, and 0 if unrelated.",
    "award_mean_error": "The usual miss, in marks. Lower is better.",
    "total_mean_error": "The usual miss of 3 × award × DD, in points. Lower is better.",
    "_squared_error": "The mean of the squared misses, in which large ones count most.",
    "_relative_l2_x100": "That, over the square of the sheet's span, times 100, as papers give it.",
    "range_coverage": "The share of the sheet's awards within divescore's range. It aims at 0.8.",
    "range_width": "From the bottom of the range to its top, in marks.",
    "_accuracy_when_given": "The share right, leaving out the blanks.",
    "_accuracy": "The share right. A blank counts as wrong.",
    "_macro_f1": "From 0 to 1, with each kind counting equally, however rare.",
}


def meaning(figure: Figure) -> str:
    return next(words for ending, words in MEANINGS.items() if figure.name.endswith(ending))


def sentences(pairs: Sequence[Pair], evaluation: Evaluation) -> Iterator[str]:
    figures = {figure.name: figure for figure in evaluation.figures if figure.value is not None}
    found = sum(row is not None for _, row in pairs)
    few = " That is few, so take the figures as rough." if 0 < found < FEW_DIVES else ""
    yield f"divescore found {found} of the sheet's {_dives(len(pairs))}.{few}"
    if error := figures.get("award_mean_error"):
        yield (
            f"Over {_dives(error.dives)}, its award missed the sheet's by {error.value:.2f} "
            f"marks on average. Always guessing the middle award would miss by {error.guess:.2f}"
            f"{_against_guess(error)}."
        )
        bias = mean(
            row.score - mark.score
            for mark, row in pairs
            if row and row.score is not None and mark.score is not None
        )
        if abs(bias) >= LEAST_BIAS:
            yield (
                f"It was {abs(bias):.1f} more {'generous' if bias > 0 else 'severe'} than the "
                "sheet on average. divescore calibrate teaches it a coach's level."
            )
    if order := figures.get("award_rank_correlation"):
        yield (
            f"Its order of the dives agrees with the sheet's to {order.value:.2f}, where 1 is the "
            "same order and 0 is chance."
        )
    for name, what in (("dive", "dive number"), ("height", "height")):
        if accuracy := figures.get(f"{name}_accuracy"):
            right = round((accuracy.value or 0) * accuracy.dives)
            blank = int(figures[f"{name}_blank"].value or 0)
            yield (
                f"The {what} was right for {right} of {_dives(accuracy.dives)}, wrong for "
                f"{accuracy.dives - right - blank} and blank for {blank}."
            )


def _dives(count: int) -> str:
    return f"{count} dive{'s' * (count != 1)}"


def _against_guess(error: Figure) -> str:
    if error.low is None or error.high is None or error.guess is None:
        return ""
    if error.high < error.guess:
        return ", so divescore is clearly better"
    if error.low > error.guess:
        return ", so here divescore is worse than guessing"
    return ", and these dives do not show which is better"
