"""Against a server of the test's own, on loopback."""

import gzip
import hashlib
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bnn_sweep.data import download
from bnn_sweep.data.download import RemoteFile, find_or_fetch
from tests.tables import refusal

ROWS = b"".join(b"1,%d.5\n" % number for number in range(300_000))
PACKED = gzip.compress(ROWS, 1)
WHOLE = RemoteFile("set", "f.csv.gz", (), md5=hashlib.md5(PACKED).hexdigest())
START = RemoteFile("set", "f.csv.gz", (), rows=50, columns=2)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        bodies = {"/good": PACKED, "/set/f.csv.gz": PACKED, "/cut": PACKED[:100], "/half": PACKED[:200_000]}
        body = {**bodies, "/page": b"<html>Sign in</html>"}.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(PACKED if self.path in bodies else body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("BNN_SWEEP_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("BNN_SWEEP_MIRROR", raising=False)
    monkeypatch.setattr(download.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def test_a_file_is_fetched_once_from_the_first_address_that_has_it(server, tmp_path):
    remote = replace(WHOLE, urls=(f"{server.url}/gone", f"{server.url}/good"))
    assert find_or_fetch(remote) == find_or_fetch(remote) == tmp_path / "set/f.csv.gz"
    assert (tmp_path / "set/f.csv.gz").read_bytes() == PACKED and server.asked == ["/gone", "/good"]


def test_only_the_first_rows_are_needed(server):
    path = find_or_fetch(replace(START, urls=(f"{server.url}/half",)))
    assert gzip.decompress(path.read_bytes()).splitlines() == ROWS.splitlines()[:50]


def test_a_mirror_and_the_cache_folder(server, tmp_path, monkeypatch):
    monkeypatch.delenv("BNN_SWEEP_DATA")
    monkeypatch.setenv("BNN_SWEEP_MIRROR", server.url)
    assert find_or_fetch(replace(WHOLE, urls=(f"{server.url}/good",))) == tmp_path / "cache/set/f.csv.gz"
    assert server.asked == ["/set/f.csv.gz"]


@pytest.mark.parametrize("remote", [WHOLE, START])
@pytest.mark.parametrize(
    ("path", "cause"),
    [("/gone", "the server answered 404"), ("/cut", "it was cut off"), ("/page", "what came is not the expected file")],
)
def test_a_failure_leaves_nothing_and_says_what_to_do(server, tmp_path, remote, path, cause):
    assert refusal(find_or_fetch, replace(remote, urls=(server.url + path,))) == (
        f"f.csv.gz could not be downloaded from {server.url}{path} ({cause}). Put the file in {tmp_path / 'set'}, "
        "or try +app=digits, which needs no download."
    )
    assert list(tmp_path.glob("set/*")) == []
