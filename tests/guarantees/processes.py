"""Run a test's function in another process, cheaply, and always end that process."""

import multiprocessing
import os
import subprocess
import sys
import time
import traceback
from contextlib import contextmanager
from pathlib import Path

import pytest

from everwhen.index.vectors import large_scopes

ROOT = Path(__file__).parents[2]
PATIENCE = 120
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX forks, limits and modes")

context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
if os.name == "posix":  # Imported once, instead of once for each process.
    context.set_forkserver_preload(["everwhen.store", "chromadb", "filelock", "pytest"])


class Child:
    """Runs `function(pipe, *arguments)`. What it returns or raises comes through the pipe too."""

    def __init__(self, function, *arguments):
        self.pipe, theirs = context.Pipe()
        given = (function, theirs, arguments, large_scopes.EXACT_SCAN)
        self.process = context.Process(target=_run, args=given)
        self.process.start()
        theirs.close()

    def receive(self):
        assert self.pipe.poll(PATIENCE), "the other process hangs"
        message = self.pipe.recv()
        if isinstance(message, ChildProcessError):
            raise message
        return message

    def ask(self, message):
        self.pipe.send(message)
        return self.receive()

    def kill(self):
        self.process.kill()
        self.process.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.pipe.close()


def _run(function, pipe, arguments, exact_scan):
    large_scopes.EXACT_SCAN = exact_scan
    try:
        pipe.send(function(pipe, *arguments))
    except Exception:
        pipe.send(ChildProcessError(traceback.format_exc()))


def together(function, each_ones_arguments):
    """The results of several processes, which `start_together` releases at one moment."""
    children = [Child(function, *arguments) for arguments in each_ones_arguments]
    try:
        for child in children:
            child.receive()
        for child in children:
            child.pipe.send("go")
        return [child.receive() for child in children]
    finally:
        for child in children:
            child.__exit__()


def start_together(pipe):
    pipe.send("ready")
    pipe.recv()


class _Remote:
    def __init__(self, child):
        self.kill = child.kill
        self._child = child

    def __getattr__(self, method):
        def call(*arguments, **options):
            result = self._child.ask((method, arguments, options))
            if isinstance(result, Exception):
                raise result
            return result

        return call


@contextmanager
def elsewhere(location, **options):
    """A Memory that is open in another process, and can be killed."""
    with Child(_serve, location, options) as child:
        child.receive()
        yield _Remote(child)


def _serve(pipe, location, options):
    from everwhen import EverwhenError, Memory

    memory = Memory(location, **options)
    pipe.send("open")
    while True:
        method, arguments, keywords = pipe.recv()
        try:
            pipe.send(getattr(memory, method)(*arguments, **keywords))
        except EverwhenError as error:
            pipe.send(error)


def run_script(source, *arguments, **options):
    """Run a whole interpreter, exit handlers included. It must end well and print no error."""
    if not large_scopes.EXACT_SCAN:
        source = f"import {large_scopes.__name__} as _large; _large.EXACT_SCAN = 0\n{source}"
    command = [sys.executable, "-c", source, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=PATIENCE, **options
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
