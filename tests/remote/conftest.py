from collector.conftest import stage  # noqa: F401
