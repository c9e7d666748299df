"""Films the example clips again: python docs/examples.py"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from divescore.rules import parse_dive
from divescore.train.simulate.body import Build
from divescore.train.simulate.flight import perform
from divescore.train.simulate.paint import Look
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.video import Turn, film_dive, set_up

DIVES = {
    "simulated-1": ("105B", 3, Faults(entry_deg=2, low=0.1, loose=0.05)),
    "simulated-2": ("203C", 1, Faults(entry_deg=-28, low=0.5, loose=0.3)),
    "simulated-3": ("403B", 1, Faults(entry_deg=18, low=0.8, loose=0.8, knees_deg=20)),
    "simulated-4": ("5132D", 3, Faults(entry_deg=-4, low=0.4, loose=0.2)),
}

for seed, (name, (number, height_m, faults)) in enumerate(DIVES.items()):
    rng = np.random.default_rng(seed)
    performance = perform(parse_dive(number), height_m, faults, Build.random(rng), rng)
    turn = Turn(performance, Look.random(rng, tone=seed / (len(DIVES) - 1)))
    shoot = replace(set_up(height_m, np.random.default_rng(3)), shake_px=5, bystanders=2)
    film_dive(
        Path(__file__).parents[1] / f"examples/{name}.mp4", shoot, turn, mirrored=seed % 2 == 1
    )
