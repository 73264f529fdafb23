import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """The stored files name each other by relative paths."""
    monkeypatch.chdir(tmp_path)
