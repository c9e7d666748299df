"""Refits the venue as marks come in, and chooses what to offer next."""

import time
from dataclasses import replace
from threading import Event, Thread

from divescore.errors import DivescoreError
from divescore.pages.review.practice import Practice
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.scorer import Scorer
from divescore.venue.record import judge_known
from divescore.venue.refit import fit_key, learn_stored, teaching
from divescore.venue.suggest import worth_marking

AHEAD = 30  # dives that are ranked; the others follow as they were filmed
GATHER_S = 0.3  # for more dives to come out of the cache
REST = 2  # times as long as it worked, so that clips have most of the processor


class Learner(Thread):
    """`scorer` is the model's own, before any venue."""

    def __init__(self, practice: Practice, scorer: Scorer) -> None:
        super().__init__(daemon=True)
        self._practice, self._scorer = practice, scorer
        self._marked: list[Assessment] = []
        self._key, self._stopping = "", Event()

    def run(self) -> None:
        practice = self._practice
        while practice.stirred.wait() and not self._stopping.wait(GATHER_S):
            practice.stirred.clear()
            began = time.monotonic()
            try:
                if not practice.standing.ranked:
                    self._rank()  # the first dive does not wait for a large venue's fit
                self._learn()
                self._rank()
            except DivescoreError:  # the venue is out of reach, which the next mark will tell
                self._key = ""
            self._stopping.wait(REST * (time.monotonic() - began))

    def stop(self) -> None:
        self._stopping.set()
        self._practice.stirred.set()
        self.join()

    def _learn(self) -> None:
        practice = self._practice
        marks = teaching(practice.venue)
        key = fit_key(marks, practice.model_id)
        if key == self._key:
            return
        learned = learn_stored(self._scorer, practice.venue, marks, practice.model_id)
        self._key, self._marked = key, [seen for _, seen in learned.scored]
        error = shipped_error = None
        if check := learned.check:
            all_used = len(learned.in_use) == len(learned.scored)
            error = check.error(check.after if all_used else check.before)
            shipped_error = check.error(check.shipped)
        with practice.lock:
            practice.scorer = learned.fit.adapt(self._scorer)
            practice.standing = replace(
                practice.standing, marks=len(self._marked), error=error, shipped_error=shipped_error
            )
            dives = [(dive.known, dive.analysis) for dive in practice.filmed() if not dive.held]
        practice.rejudge(judge_known(practice.scorer, dives))

    def _rank(self) -> None:
        practice = self._practice
        dives = [
            (dive.known.id, dive.judged.assessment)
            for dive in practice.filmed()
            if dive.open and dive.judged.assessment
        ]
        chosen = worth_marking(self._marked, [seen for _, seen in dives], AHEAD)
        worth = [dives[place][0] for place in chosen]
        with practice.lock:
            practice.standing = replace(practice.standing, worth=worth, ranked=True)
