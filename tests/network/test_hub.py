"""Downloads, from a stand-in for the hub on the loopback address."""

import errno
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from divescore import DivescoreError
from divescore.network.hub import fetch


def test_a_public_download_sends_no_token_or_telemetry_and_names_its_failure(tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers))
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        settings = {name: value for name, value in os.environ.items() if "HF_" not in name} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_TOKEN": "hf_secret",
            "NO_PROXY": "127.0.0.1",
        }
        program = "from divescore.network.hub import fetch; fetch('a/b', 'c', public=True)"
        result = subprocess.run([sys.executable, "-c", program], env=settings, capture_output=True)
        server.shutdown()
    assert b"has no such repository" in result.stderr
    ((path, headers),) = requests
    assert path == "/a/b/resolve/main/c"
    assert "Authorization" not in headers
    assert "torch" not in headers["User-Agent"]


def test_a_full_disk_is_not_blamed_on_the_internet(monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", full)
    with pytest.raises(DivescoreError, match="No space left"):
        fetch("a/b", "c")
