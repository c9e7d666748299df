"""Dives' analyses in the venue, stored by name so that a later model can read them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from divescore.analyse.analysis import Analysis
from divescore.analyse.codec import flatten, unflatten
from divescore.network.reading import TABLE
from divescore.venue.dives import KnownDive
from divescore.venue.store import Tables

TABLE_NAMES = [f"{dive.number} {height_m:g}" for dive, height_m in TABLE]
CHANCES, EMBEDDING = "evidence.table", "evidence.embedding"
PRECISIONS = {
    CHANCES: np.float32,
    EMBEDDING: np.float16,
    "evidence.appearance": np.float16,
    "evidence.scene": np.float16,
}


def pack(arrays: Mapping[str, np.ndarray]) -> bytes:
    return save(
        {name: np.array(array, PRECISIONS.get(name), order="C") for name, array in arrays.items()}
    )


def unpack(packed: bytes) -> dict[str, np.ndarray]:
    arrays = load(packed)
    return arrays | {name: arrays[name].astype(float) for name in PRECISIONS.keys() & arrays}


def put_arrays(tables: Tables, dive_id: int, arrays: dict[str, np.ndarray], model_id: str) -> None:
    if not tables.db.execute("SELECT 1 FROM models WHERE id = ?", (model_id,)).fetchone():
        tables.db.execute("INSERT INTO models VALUES (?, ?)", (model_id, json.dumps(TABLE_NAMES)))
    tables.db.execute("REPLACE INTO analyses VALUES (?, ?)", (dive_id, pack(arrays)))
    tables.set(dive_id, model_id=model_id)


def put_analysis(
    tables: Tables, dive_id: int, analysis: Analysis, model_id: str, added: bool
) -> None:
    """Only a dive that was `added` keeps its track, since the cache has the others'."""
    kept = analysis if added else replace(analysis, geometry=None)
    put_arrays(tables, dive_id, flatten(kept), model_id)
    tables.set(dive_id, entry_s=analysis.entry_s, added=added)


def stored_analyses(
    tables: Tables, dives: Iterable[KnownDive], model_id: str
) -> dict[int, Analysis]:
    """By dive, without those that this version cannot read. `model_id` is the model in use."""
    listed = tables.db.execute("SELECT id, table_names FROM models").fetchall()
    places = {model: _places(json.loads(names)) for model, names in listed}
    analyses = {}
    for dive in dives:
        for (packed,) in tables.db.execute("SELECT arrays FROM analyses WHERE id = ?", (dive.id,)):
            try:
                arrays = unpack(packed)
                if dive.model_id != model_id:
                    arrays = _portable(arrays, places[dive.model_id])
                analyses[dive.id] = unflatten(Analysis, arrays)
            except KeyError, IndexError, TypeError, SafetensorError:
                continue
    return analyses


def _places(names: list[str]) -> np.ndarray:
    """Where each entry of `TABLE` was in another model's, or -1."""
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(name, -1) for name in TABLE_NAMES])


def _portable(arrays: dict[str, np.ndarray], places: np.ndarray) -> dict[str, np.ndarray]:
    """Another model's analysis, without what only that model understands."""
    kept = {
        name: array
        for name, array in arrays.items()
        if name != EMBEDDING and not name.startswith("geometry.")
    }
    return kept | ({CHANCES: np.r_[kept[CHANCES], 0][places]} if CHANCES in kept else {})
