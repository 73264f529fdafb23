import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from gemflash.support.paths import PACKAGE


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def start(tmp_path):
    """Starts Python with these arguments, and ends it with the test."""
    started = []

    def run(*words, path=PACKAGE.parent, **options):
        process = psutil.Popen(
            [sys.executable, *map(str, words)],
            env=os.environ
            | {"PYTHONPATH": str(path), "TMPDIR": str(tmp_path)},
            text=True,
            # A background shell would have it ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        started.append(process)
        return process

    yield run
    for process in started:
        with process, contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture(scope="session")
def gone(until):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return lambda processes: until(lambda: all(map(ended, processes)))


@pytest.fixture(scope="session")
def busy_point(until):
    """A process's point that has used more CPU time than a short one does."""

    def find(parent):
        for child in parent.children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if child.cpu_times().user > 0.7:
                    return child
        return None

    return lambda parent: until(lambda: find(parent))
