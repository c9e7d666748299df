import numpy as np

from divescore.notes import Note
from divescore.settle import dives_of
from divescore.study import Study


def dive(entry_s, x_px=100, finding="evidence", flight_s=1.2, px_per_m=40):
    takeoff_s = (entry_s or 99) - flight_s
    return Study(takeoff_s, entry_s, np.array([x_px, 300]), px_per_m, finding, 0.9)


def settled(*bursts):
    return [(found.entry_s, found.finding) for found in dives_of(bursts)]


def test_a_dive_proposed_again_later_or_at_another_scale_is_given_once():
    assert settled([dive(5), None], [], [dive(5.1, px_per_m=30)]) == [(5, "evidence")]


def test_the_whole_of_a_slow_flight_replaces_a_scrap_of_it():
    scrap = dive(5.1, finding=Note.TAKE_OFF_UNSEEN, flight_s=0.5)
    assert settled([scrap], [dive(5)]) == [(5, "evidence")]
    assert settled([scrap], [dive(20)]) == [(5.1, Note.TAKE_OFF_UNSEEN), (20, "evidence")]


def test_two_divers_in_step_are_a_pair_and_out_of_step_are_two():
    assert settled([dive(5), dive(5.05, 300)]) == [(5, Note.PAIR)]
    assert len(settled([dive(5), dive(5.5, 300)])) == 2


def test_a_flight_cut_off_is_reported_only_at_the_end():
    cut_off = dive(None, finding=Note.ENDS_IN_AIR)
    assert settled([cut_off], [dive(20)]) == [(20, "evidence")]
    assert settled([dive(5)], [cut_off], []) == [(5, "evidence"), (None, Note.ENDS_IN_AIR)]
