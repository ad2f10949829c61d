from window.conftest import desktop, start  # noqa: F401
