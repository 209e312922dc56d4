"""`--sensitivity`, and the library's `sensitivity`."""

import pytest

import tcid
from tcid.cli import main
from tcid.linter.checker import Checker
from tests.support.git import write_files
from tests.support.samples import STALE_PARAM


@pytest.fixture
def sensitivities(working_directory, monkeypatch):
    """The sensitivity of each checker that is built, in a project whose nested settings say `low`."""
    write_files(working_directory, {"src/.tcid.toml": 'sensitivity = "low"', "src/A.java": STALE_PARAM})
    values, initialize = [], Checker.__init__

    def record_sensitivity(self, config, *arguments):
        values.append(config.sensitivity)
        initialize(self, config, *arguments)

    monkeypatch.setattr(Checker, "__init__", record_sensitivity)
    return values


@pytest.mark.parametrize("command", ["check", "check --fix", "check --update-baseline", "explain src/A.java:5"])
def test_option_overrides_the_settings(sensitivities, command):
    assert main([*command.split(), "--sensitivity", "high"]) in (0, 1)
    assert set(sensitivities) == {"high"}


def test_library_defaults_to_the_settings(sensitivities):
    tcid.check()
    tcid.check(sensitivity="normal")
    assert sensitivities == ["low", "normal"]


def test_unknown_sensitivity_is_an_error(working_directory):
    with pytest.raises(tcid.TcidError, match="did you mean 'high'"):
        tcid.check(sensitivity="hihg")
