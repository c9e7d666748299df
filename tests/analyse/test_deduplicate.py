import numpy as np

from divescore.analyse.analysis import Analysis
from divescore.analyse.deduplicate import dives_of
from divescore.analyse.refusals import Refusal


def dive(entry_s, x_px=100, refusal=None, flight_s=1.2, px_per_m=40):
    takeoff_s = (entry_s or 99) - flight_s
    return Analysis(takeoff_s, entry_s, np.array([x_px, 300]), px_per_m, 0.9, refusal)


def kept(*bursts):
    return [(found.entry_s, found.refusal) for found in dives_of(bursts)]


def test_a_dive_proposed_again_later_or_at_another_scale_is_given_once():
    assert kept([dive(5), None], [], [dive(5.1, px_per_m=30)]) == [(5, None)]


def test_the_whole_of_a_slow_flight_replaces_a_scrap_of_it():
    scrap = dive(5.1, refusal=Refusal.TAKE_OFF_UNSEEN, flight_s=0.5)
    assert kept([scrap], [dive(5)]) == [(5, None)]
    assert kept([scrap], [dive(20)]) == [(5.1, Refusal.TAKE_OFF_UNSEEN), (20, None)]


def test_two_divers_in_step_are_a_pair_and_out_of_step_are_two():
    assert kept([dive(5), dive(5.05, 300)]) == [(5, Refusal.PAIR)]
    assert len(kept([dive(5), dive(5.5, 300)])) == 2


def test_a_flight_cut_off_is_reported_only_at_the_end():
    cut_off = dive(None, refusal=Refusal.ENDS_IN_AIR)
    assert kept([cut_off], [dive(20)]) == [(20, None)]
    assert kept([dive(5)], [cut_off], []) == [(5, None), (None, Refusal.ENDS_IN_AIR)]


def test_a_diver_who_follows_another_into_the_same_place_is_kept():
    assert len(kept([dive(5), dive(5.3, 110)])) == 2
    assert len(kept([dive(5), dive(5.3, 110, flight_s=1.5)])) == 1
