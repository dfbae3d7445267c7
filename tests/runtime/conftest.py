import pytest

from stack import STACK


@pytest.fixture(autouse=True)
def in_scratch_directory_with_todays_disassembler(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(STACK / "iga"))
