import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import gemflash

SOURCES = Path(gemflash.__file__).parents[1]


@pytest.fixture(scope="session")
def drive():
    """About 0.9 GiB, with the reference drive's timing."""
    geometry = {"geometry.channels": 2, "geometry.ways": 2}
    size = {"geometry.blocks": 128, "geometry.pages": 64}
    return gemflash.Drive("reference", geometry | size)


@pytest.fixture(scope="session")
def logged(drive, tmp_path_factory):
    """Runs a workload; gives the result and the rows of its log."""
    path = tmp_path_factory.mktemp("log") / "log.csv"

    def run(workload, **options):
        result = drive.run(workload, log=path, **options).to_dict()
        with path.open() as file:
            rows = [
                {k: int(v) if v.isdigit() else v for k, v in row.items()}
                for row in csv.DictReader(file)
            ]
        return result, rows

    return run


@pytest.fixture
def saved(tmp_path):
    def save(content, name="input"):
        path = tmp_path / name
        path.write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return save


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs gemflash in a scratch folder; `.json` is its parsed output."""
    monkeypatch.setenv("PYTHONPATH", str(SOURCES))

    def run(*words, status=0, stdin=b""):
        done = subprocess.run(
            [sys.executable, "-m", "gemflash", *map(str, words)],
            input=stdin,
            capture_output=True,
            cwd=tmp_path,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        if "--json" in words and status == 0:
            done.json = json.loads(done.stdout)
        return done

    return run
