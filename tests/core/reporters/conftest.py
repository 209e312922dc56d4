import pytest

from tcid.cli import main


@pytest.fixture(autouse=True)
def outside_actions(working_directory, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


@pytest.fixture
def report(capsys):
    """Run `tcid check` in a format, and return what it prints."""

    def run(form, *arguments):
        assert main(["check", "--format", form, *arguments]) in (0, 1)
        return capsys.readouterr().out

    return run
