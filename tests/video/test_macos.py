import os
import subprocess
import sys

WARNS = "import os; os.write(2, b'objc[1]: Class AVFFrameReceiver is implemented in both')"
PROGRAM = """
import sys, divescore.video.files
del sys.modules["divescore.video"]
sys.platform = {!r}
import divescore.video, cv2, av
print("still heard", file=sys.stderr)
"""


def test_the_two_decoders_load_without_the_systems_warning(tmp_path):
    """With stand-ins that warn as macOS does."""
    for name in ("av", "cv2"):
        (tmp_path / f"{name}.py").write_text(WARNS)
    settings = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    def heard(platform):
        command = [sys.executable, "-c", PROGRAM.format(platform)]
        return subprocess.run(command, env=settings, capture_output=True, text=True).stderr

    assert heard("darwin") == "still heard\n"
    assert "AVFFrameReceiver" in heard("linux")
