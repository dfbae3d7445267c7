import pytest


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    """Each test starts in an empty directory, so that plain file names are safe."""
    monkeypatch.chdir(tmp_path)
