import pytest

from window.desktop import Desktop, Window
from support import dotnet
from support.tenure import BUILD, tenure


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    desktop = Desktop(tmp_path_factory.mktemp("desktop"))
    yield desktop
    desktop.close()


@pytest.fixture
def start(desktop, tmp_path):
    """Starts the window. After the test it must quit cleanly, with no complaint from GTK."""
    windows = []

    def start_window(*arguments, **options):
        windows.append(Window(tmp_path, *arguments, **options))
        return windows[-1]

    yield start_window
    try:
        for window in windows:
            window.quit()
    finally:
        for window in windows:
            window.kill()


@pytest.fixture(scope="session")
def sample():
    """The command that runs the sample service."""
    if not (BUILD / "data/sample/Shop.dll").exists():
        pytest.skip("the sample was not built")
    return [dotnet.host(), BUILD / "data/sample/Shop.dll"]


@pytest.fixture(scope="session")
def sample_recording(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "shop.tenure"
    tenure("run", "-o", path, "--snapshot-every", 1, "--snapshot-at-exit", "--", *sample, 2)
    return path
