"""The default model is fetched on first use, from a stand-in for the hub, or done without."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from everwhen import EmbedderError, LocalEmbedder, Memory
from everwhen.index.embedding import model_files
from everwhen.index.jobs import worker
from tests.guarantees.inspection import texts
from tests.guarantees.processes import PATIENCE, posix_only, run_script, wait_until

DOG = "Rex the puppy barks at night"


@pytest.fixture
def hub(model, tmp_path):
    """The environment of a new machine, whose hub is a server on loopback."""
    source = model.fetch()

    class Files(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.partition(f"/resolve/{model_files.REVISION}/")[2]
            content = (source / name).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", model_files.REVISION)
            self.send_header("ETag", model_files.SHA256[name])
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "EVERWHEN_"))}
        yield kept | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "NO_PROXY": "127.0.0.1",
            **dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path)),
        }
        server.shutdown()


@pytest.fixture
def download(model, tmp_path, monkeypatch):
    """No model is on disk. The download waits for `download.allowed`, or fails if told to."""
    source = model.fetch()

    def fake(folder, name, afresh):
        fake.allowed.wait(PATIENCE)
        if fake.offline:
            raise ConnectionError("no route")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)

    fake.allowed, fake.offline = threading.Event(), False
    monkeypatch.delenv("EVERWHEN_MODEL_DIR", raising=False)
    monkeypatch.setattr(model_files, "default_folder", lambda: tmp_path / "model")
    monkeypatch.setattr(model_files, "_download", fake)
    yield fake
    fake.allowed.set()


@posix_only
def test_first_use_downloads_the_model_with_a_progress_bar(hub, folder):
    import pty
    import termios

    script = f"""
import sys
from everwhen import Memory
with Memory(sys.argv[1]) as memory:
    memory.add({DOG!r})
    memory.flush()
    print(memory.recall("dog")[0].text)
"""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    command, shown = [sys.executable, "-c", script, folder], b""
    with subprocess.Popen(command, env=hub, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):
            while part := os.read(screen, 4096):
                shown += part
        os.close(screen)

        assert process.stdout.read().decode().strip() == DOG, shown
    assert b"model_quantized.onnx" in shown and b"100%" in shown


FIRST_RECALL = f"""
import sys
from everwhen import Memory
with Memory(sys.argv[1]) as memory:
    memory.add({DOG!r})
    if sys.argv[2:]:
        memory.flush()
    print(memory.recall("dog")[0].text)
"""


@pytest.fixture
def nowhere(tmp_path):
    """A folder that can't be made, not even by root."""
    (tmp_path / "a file").touch()
    return str(tmp_path / "a file" / "cache")


@posix_only
def test_with_a_read_only_cache_the_hubs_copy_serves_at_once_and_offline(hub, nowhere, tmp_path):
    hub |= {"HF_HOME": str(tmp_path / "image"), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    run_script("import everwhen; everwhen.LocalEmbedder().fetch()", env=hub)
    container = hub | {"HOME": nowhere, "XDG_CACHE_HOME": nowhere, "HF_HUB_OFFLINE": "1"}

    assert run_script(FIRST_RECALL, tmp_path / "store", env=container).strip() == DOG


@posix_only
@pytest.mark.parametrize("read_only", [["HF_HOME"], ["HOME", "XDG_CACHE_HOME"]], ids=str)
def test_the_model_is_downloaded_past_a_read_only_cache(hub, nowhere, tmp_path, read_only):
    (scratch := tmp_path / "tmp").mkdir()
    hub |= {"TMPDIR": str(scratch), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    hub |= dict.fromkeys(read_only, nowhere)

    assert run_script(FIRST_RECALL, tmp_path / "store", "flush", env=hub).strip() == DOG
    assert not [*scratch.rglob("*.onnx"), *tmp_path.rglob("*.partial")]


@posix_only
def test_a_user_with_no_home_gets_the_model_too(hub):
    script = """
import pwd, everwhen
pwd.getpwuid = {}.__getitem__
print(len(everwhen.LocalEmbedder().embed(["hello"])[0]))
"""
    homeless = {name: hub[name] for name in hub.keys() - {"HOME", "XDG_CACHE_HOME"}}

    shown = run_script(script, env=homeless | {"HF_HUB_DISABLE_PROGRESS_BARS": "1"})

    assert shown.strip() == "384"


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_the_model_starts_no_telemetry_thread(model):
    script = """
import os, everwhen
before = len(os.listdir("/proc/self/task"))
everwhen.LocalEmbedder().embed(["hello"])
print(os.environ["ORT_DISABLE_TELEMETRY"], len(os.listdir("/proc/self/task")) - before)
"""
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}

    assert run_script(script, env=environment).split() == ["1", "0"]


def test_a_first_write_and_recall_do_not_wait_for_the_download(folder, download):
    with Memory(folder) as memory:
        memory.add(DOG)
        assert texts(memory.recall("Rex")) == [DOG]
        with Memory(folder, embedder=None, extract="rules") as other:
            assert texts(other.events()) == [DOG]

        download.allowed.set()
        memory.flush()
        assert texts(memory.recall("dog")) == [DOG]


def test_a_model_that_cannot_be_had_gives_one_warning_and_words_alone(folder, download, caplog):
    download.offline = True
    download.allowed.set()
    with Memory(folder) as memory:
        for _ in range(3):
            memory.add(DOG, key="k")
            memory.flush()
            assert texts(memory.recall("Rex")) == [DOG]
        assert memory.stats().pending == 1

    [warning] = caplog.messages
    assert "words alone" in warning and "no route" in warning and "EVERWHEN_MODEL_DIR" in warning


def test_a_host_that_only_recalls_fetches_the_model_too(folder, model, request, monkeypatch):
    monkeypatch.setattr(worker, "_POLL_SECONDS", 0.05)
    with Memory(folder, embedder=model) as memory:
        memory.add(DOG)
        memory.flush()
    request.getfixturevalue("download").allowed.set()

    with Memory(folder) as memory:
        wait_until(lambda: memory.recall("dog"))


def test_a_named_folder_serves_offline_and_is_never_filled_unasked(tmp_path, download, monkeypatch):
    monkeypatch.setenv("EVERWHEN_MODEL_DIR", str(tmp_path / "offline"))
    download.allowed.set()
    with pytest.raises(EmbedderError, match=r"offline has no onnx.*fetch-model"):
        LocalEmbedder().embed(["hello"])

    assert LocalEmbedder().fetch() == tmp_path / "offline"
    download.offline = True

    assert len(LocalEmbedder().embed(["hello"])[0]) == 384


def test_a_file_that_is_not_the_pinned_one_is_refused_until_it_is_fetched(tmp_path, download):
    download.allowed.set()
    embedder = LocalEmbedder(tmp_path / "mine")
    (embedder.fetch() / model_files.TOKENIZER).write_bytes(b"{}")

    with pytest.raises(EmbedderError, match="its SHA-256 differs"):
        embedder.embed(["hello"])
    embedder.fetch()
    assert embedder.embed(["hello"])


def test_the_cache_gives_the_same_vectors_without_the_model(model, tmp_path):
    vectors = LocalEmbedder(cache_dir=tmp_path / "cache").embed([DOG, "soup", DOG])

    without = LocalEmbedder(tmp_path / "no model", cache_dir=tmp_path / "cache")
    assert without.embed([DOG, "soup", DOG]) == vectors == model.embed([DOG, "soup", DOG])
