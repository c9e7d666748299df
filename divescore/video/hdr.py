"""High-dynamic-range pictures (ITU-R BT.2100) as an ordinary screen shows them."""

from functools import cache

import cv2
import numpy as np

PQ, HLG = 16, 18  # transfer characteristics, as numbered in ITU-T H.273

WHITE_NITS = 203  # where HDR puts ordinary white (BT.2408)
HLG_PEAK_NITS = 1000  # the reference display, whose system gamma is 1.2
PQ_PEAK_NITS = 10_000
KNEE = 0.85  # light above this share of white is squeezed, so that a splash keeps its texture
SDR_GAMMA = 2.4

_LUMA_2020 = np.array([[0.2627, 0.6780, 0.0593]], np.float32)
_2020_TO_709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_LEVELS = 2**16
_LEVELS_PER_WHITE = _LEVELS / 2


def to_sdr(signal: np.ndarray, transfer: int) -> np.ndarray:
    """(H, W, 3) uint16 BT.2020 RGB in the PQ or HLG curve, to uint8 BT.709 RGB."""
    light = _decoding_table(transfer).take(signal)
    if transfer == HLG:
        light *= (cv2.transform(light, _LUMA_2020) ** 0.2)[..., None]
    light = cv2.transform(light, _2020_TO_709 * _peak_nits(transfer) / WHITE_NITS)
    levels = np.clip(light * _LEVELS_PER_WHITE, 0, _LEVELS - 1).astype(np.uint16)
    return _encoding_table().take(levels)


def _peak_nits(transfer: int) -> int:
    return HLG_PEAK_NITS if transfer == HLG else PQ_PEAK_NITS


@cache
def _decoding_table(transfer: int) -> np.ndarray:
    """Light, as a share of the peak, for each level of the signal."""
    signal = np.linspace(0, 1, _LEVELS, dtype=np.float32)
    if transfer == HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright)
    root = signal ** (1 / 78.84375)
    return (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)


@cache
def _encoding_table() -> np.ndarray:
    light = np.arange(_LEVELS) / _LEVELS_PER_WHITE
    squeezed = KNEE + (1 - KNEE) * np.tanh((light - KNEE) / (1 - KNEE))
    shown = np.where(light > KNEE, squeezed, light)
    return np.round(255 * shown ** (1 / SDR_GAMMA)).astype(np.uint8)
