import pytest

from collector.stage import Stage


@pytest.fixture
def stage():
    with Stage() as stage:
        yield stage


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "run.tjournal"
