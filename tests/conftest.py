import pytest

from support.terminal import Terminal


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the user's cache, settings or debuginfod servers."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    for name in ("DEBUGINFOD_URLS", "CROSS_COMPILE", "PERF_BUILDID_DIR", "PERF_CONFIG", "XDG_CACHE_HOME",
                 "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    terminal.close()
