"""With --tap, pytest reports in the Test Anything Protocol, which Meson reads."""

import io
import sys

import pytest


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="report in TAP")


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    if config.getoption("tap"):
        config.get_terminal_writer()._file = io.StringIO()
        config.pluginmanager.register(TapReporter())


class TapReporter:
    count = 0

    def report(self, result):
        self.count += 1
        name = result.nodeid.replace("#", "")
        skip = f" # SKIP {result.longrepr[2]}" if result.skipped else ""
        print(f"{'not ok' if result.failed else 'ok'} {self.count} {name}{skip}", flush=True)
        if result.failed:
            print(result.longreprtext, result.capstdout, result.capstderr, file=sys.stderr)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.report(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.report(report)

    def pytest_sessionfinish(self):
        print(f"1..{self.count}")
