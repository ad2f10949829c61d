import pytest

from support.stage import Stage


@pytest.fixture
def stage():
    with Stage() as stage:
        yield stage


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "run.tjournal"
