"""Fixtures for PostgreSQL, PgBouncer and Chroma: shared servers, and ones of a test's own."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.guarantees.processes import wait_until


def _missing(reason):
    if os.environ.get("EVERWHEN_REQUIRE_SERVERS") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def _named_by(variable, what):
    return os.environ.get(variable) or _missing(f"needs {what} in {variable}; .ci/run starts one")


@pytest.fixture
def postgres():
    """The URL of a new, empty database."""
    admin = _named_by("EVERWHEN_TEST_POSTGRES", "the URL of a PostgreSQL server")
    import psycopg

    name = f"everwhen_test_{secrets.token_hex(6)}"
    with psycopg.connect(admin, autocommit=True) as db:
        db.execute(f"CREATE DATABASE {name}")
        yield urlsplit(admin)._replace(path=f"/{name}").geturl()
        db.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def chroma_url():
    return _named_by("EVERWHEN_TEST_CHROMA", "the URL of a Chroma server")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request):
    """Each kind of log in turn."""
    return request.getfixturevalue("folder" if request.param == "sqlite" else "postgres")


@pytest.fixture
def own_postgres():
    _named_by("EVERWHEN_TEST_POSTGRES", "the URL of a PostgreSQL server")
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    initdb = next(filter(None, found), None) or _missing("needs PostgreSQL's initdb and pg_ctl")
    with tempfile.TemporaryDirectory() as home:  # Not tmp_path, which only its owner may enter.
        server = _Postgres(Path(initdb).resolve().parent, Path(home))
        server.start()
        yield server
        server.crash(check=False)


@pytest.fixture
def pgbouncer(postgres):
    """Starts a PgBouncer in front of `postgres`, and returns the URL that leads through it."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    with ExitStack() as running:

        def start(**settings):
            found = program or _missing("needs pgbouncer; .ci/run installs it")
            return running.enter_context(_pooling(found, postgres, settings))

        yield start


@contextmanager
def _pooling(program, url, settings):
    server, port = urlsplit(url), free_port()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        settings = {
            "pool_mode": "transaction",
            "listen_addr": "127.0.0.1",
            "listen_port": port,
            "unix_socket_dir": "",
            "auth_type": "scram-sha-256",
            "auth_file": home / "users",
        } | settings
        lines = ["[databases]", f"* = host={server.hostname} port={server.port}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in settings.items()]
        (home / "settings.ini").write_text("\n".join(lines) + "\n", "utf-8")
        (home / "users").write_text(f'"{server.username}" "{server.password}"\n', "utf-8")
        if user := _server_user():
            shutil.chown(home, user)
        with subprocess.Popen([program, "--quiet", home / "settings.ini"], user=user) as process:
            try:
                wait_until(lambda: _listens(process, port))
                credentials = server.netloc.rpartition("@")[0]
                yield server._replace(netloc=f"{credentials}@127.0.0.1:{port}").geturl()
            finally:
                process.kill()


@pytest.fixture
def own_chroma(tmp_path):
    _named_by("EVERWHEN_TEST_CHROMA", "the URL of a Chroma server")
    program = shutil.which("chroma", path=Path(sys.executable).parent) or shutil.which("chroma")
    server = _Chroma(program or _missing("needs the chroma command"), tmp_path / "chroma-server")
    try:
        server.start()
        yield server
    finally:
        server.crash()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _server_user():
    """PostgreSQL and PgBouncer refuse to run as root."""
    return "postgres" if os.name == "posix" and os.geteuid() == 0 else None


def _listens(process, port):
    assert process.poll() is None, f"{process.args[0]} did not start"
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class _Postgres:
    def __init__(self, programs, home):
        self._programs, self._home, self._port = programs, home, free_port()
        self._user = _server_user()
        password = secrets.token_hex()
        self.url = f"postgresql://postgres:{password}@127.0.0.1:{self._port}/postgres"
        (home / "password").write_text(password, "ascii")
        for path in (home, home / "password") if self._user else ():
            shutil.chown(path, self._user)
        self._run("initdb", "-U", "postgres", "--pwfile=password", "-A", "scram-sha-256", "-N")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def crash(self, check=True):
        self._run("pg_ctl", "stop", "-m", "immediate", check=check)

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, *arguments, "-D", self._home / "data"]
        subprocess.run(
            command, cwd=self._home, user=self._user, check=check, stdout=subprocess.DEVNULL
        )


class _Chroma:
    def __init__(self, program, folder):
        self.folder, self._port = folder, free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self._command = [program, "run", "--path", folder, "--host", "127.0.0.1", "--port"]

    def start(self):
        self._process = subprocess.Popen(
            [*self._command, str(self._port)],
            env=os.environ | {"ANONYMIZED_TELEMETRY": "False"},
            stdout=subprocess.DEVNULL,
        )
        wait_until(lambda: _listens(self._process, self._port))

    def crash(self):
        self._process.kill()
        self._process.wait()
