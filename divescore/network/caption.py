"""The caption head: a GRU that reads a dive's clip features, and says what a commentator might."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

MOST_WORDS = 100
END, RARE = 0, 1  # words that every vocabulary begins with; END also starts a caption
FEATURES, FACTS = 448, 16
CLIP_WIDTH, WORD_WIDTH, WIDTH = 32, 48, 128
BEAM, FEWEST_WORDS = 16, 6


class Captioner(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.clip = nn.Sequential(nn.Dropout(0.3), nn.Linear(FEATURES, CLIP_WIDTH), nn.Tanh())
        self.encoder = nn.GRU(CLIP_WIDTH, CLIP_WIDTH, batch_first=True)
        self.context = nn.Sequential(nn.Linear(CLIP_WIDTH + FACTS, WORD_WIDTH), nn.Tanh())
        self.word = nn.Embedding(words, WORD_WIDTH)
        self.decoder = nn.GRU(2 * WORD_WIDTH, WIDTH, batch_first=True)
        self.next = nn.Sequential(nn.Dropout(0.4), nn.Linear(WIDTH, words))

    def gist(self, clips: Tensor, facts: Tensor) -> Tensor:
        """(N, WORD_WIDTH) from (N, 6, CLIP_WIDTH) clips in order, before any averaging."""
        seen = nn.functional.dropout(self.encoder(clips)[1][0], 0.5, self.training)
        return self.context(torch.cat([seen, facts], 1))

    def forward(
        self, gist: Tensor, words: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """(N, T, vocabulary) log chances of what follows each of (N, T) words, and the state."""
        heard = nn.functional.dropout(self.word(words), 0.2, self.training)
        outputs, after = self.decoder(torch.cat([heard, gist[:, None].expand_as(heard)], 2), state)
        return self.next(outputs).log_softmax(2), after

    @torch.inference_mode()
    def captions(self, features: np.ndarray, facts: np.ndarray) -> list[list[int]]:
        """Whole captions by beam search, those with the likeliest words first."""
        inputs = (torch.tensor(each[None], dtype=torch.float32) for each in (features, facts))
        gist = self.gist(self.clip(next(inputs)), next(inputs))
        beams, scores, state = [[END]], torch.zeros(1), None
        finished: list[tuple[float, list[int]]] = []
        while len(finished) < 3 * BEAM and len(beams[0]) <= MOST_WORDS:
            last = torch.tensor([beam[-1:] for beam in beams])
            chances, state = self(gist.expand(len(beams), -1), last, state)
            totals = scores[:, None] + chances[:, 0]
            for row, beam in zip(totals, beams, strict=True):
                if len(beam) > FEWEST_WORDS and row[END] >= row.max() - 1:
                    finished.append((float(row[END]) / len(beam), beam[1:]))
                row[[END, RARE, *_repeats(beam)]] = -torch.inf
            scores, best = totals.flatten().topk(min(BEAM, totals.numel()))
            parents, words = torch.unravel_index(best, totals.shape)
            beams = [[*beams[p], w] for p, w in zip(parents.tolist(), words.tolist(), strict=True)]
            state = state[:, parents]
        return [words for _, words in sorted(finished, reverse=True)]


def _repeats(beam: Sequence[int]) -> Iterator[int]:
    """The words that would say a pair of words for a second time, which is how a GRU loops."""
    return (after for before, after in zip(beam, beam[1:], strict=False) if before == beam[-1])
