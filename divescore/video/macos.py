"""On macOS, av and OpenCV each bring a libavdevice, and the system warns of "mysterious crashes".

The classes that they share are for capturing from a camera, which divescore never does.
"""

import os
from importlib import import_module


def load_quietly() -> None:
    """The warning goes straight to the process's standard error as the second one is loaded."""
    shown = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        import_module("av")
        import_module("cv2")
    finally:
        os.dup2(shown, 2)
        os.close(shown)
