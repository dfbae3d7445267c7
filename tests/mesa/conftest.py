import os

import pytest

import ggml
from bed import MESAS
from stack import STACK

pytest.register_assert_rewrite("captured")


@pytest.fixture(autouse=True, scope="session")
def with_todays_disassembler_and_no_display():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LD_LIBRARY_PATH", str(STACK / "iga"))
        for name in "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR":
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=MESAS, scope="session")
def mesa(request):
    return request.param


@pytest.fixture(scope="session")
def ggml_products(mesa, tmp_path_factory):
    """A recording on a B580, which all tests share and none may change."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    return ggml.record_once(mesa, folder / f"ggml-{mesa}")
