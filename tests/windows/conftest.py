import os

import pytest

from support.stage import Stage
from windows import wine


@pytest.fixture(scope="session", autouse=True)
def wine_session():
    with wine.session():
        yield


class WineStage(Stage):
    def start(self, *command, env=None, **options):
        """Wine finds its server through TMPDIR, so that must stay as it is."""
        env = {"TMPDIR": os.environ.get("TMPDIR", "/tmp"), **(env or {})}
        return super().start(*command, env=env, **options)


@pytest.fixture
def stage():
    with WineStage() as stage:
        yield stage


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "rün 一.tjournal"
