"""German and Chinese. A message that has no translation yet fails nothing here."""

import gettext
import os
import re
import subprocess

import pytest

from support.tenure import BUILD, SOURCE, failure, report, tenure

LANGUAGES = re.findall(r"^\w+", (SOURCE / "po/LINGUAS").read_text(), re.MULTILINE)


def translate(language, message):
    return gettext.translation("tenure", BUILD / "po", [language]).gettext(message)


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    """The variables of a German user, with a locale that is made here."""
    folder = tmp_path_factory.mktemp("locales")
    if not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("the sources of locales are not installed")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_formats_plurals_and_mnemonics_match(language):
    catalog = SOURCE / f"po/{language}.po"
    subprocess.run(["msgfmt", "--check", "-o", os.devnull, catalog], check=True)
    labels = subprocess.run(["msggrep", "-N", "ui/*", "-N", "src/app/*", catalog],
                            capture_output=True, check=True).stdout
    subprocess.run(["msgfmt", "--check-accelerators=_", "-o", os.devnull, "-"], input=labels,
                   check=True)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_command_finds_its_catalog(language, german):
    usage = tenure("--help", env={**os.environ, **german, "LANGUAGE": language}).stdout
    assert translate(language, "Open the window") in usage


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("kind", ["summary", "gcs", "lifetimes", "inspections"])
def test_data_is_the_same_in_every_locale(kind, form, german, sample_recording):
    arguments = ("report", kind, sample_recording, "--format", form)
    assert tenure(*arguments, env={**os.environ, **german}).stdout == tenure(*arguments).stdout


def test_sizes_are_read_with_either_decimal_mark(german, sample_recording):
    def table(size):
        return tenure("report", "allocations", sample_recording, "--min-size", size,
                      env={**os.environ, **german}).stdout

    assert table("0,1kB") == table("0.1kB") == table("100") != table("1kB")
    assert "85.000" in failure("report", "allocations", sample_recording, "--min-size", "85.000",
                               status=2, env={**os.environ, **german})


def test_the_window_in_german(start, german, sample_recording):
    count = report("allocations", sample_recording)[0]["objects"]
    window = start(sample_recording, **german)
    window.find(translate("de", "Command"))
    window.act("win.show-view", "'allocations'")
    window.find(f"{count:,}".replace(",", "."))
    window.find(lambda name: re.fullmatch(r"\d+,\d%", name))
