import pytest

from support.stage import Stage


@pytest.fixture
def stage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Stage() as opened:
        yield opened
