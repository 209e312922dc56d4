"""A `.tcid.toml` with every key that release 17fa763 accepts."""

from tcid.config.settings import Config, Feedback, Fixes, Judge, parse_config

from .fixtures import FIXTURE_DIRECTORY


def test_every_setting_is_read():
    assert parse_config((FIXTURE_DIRECTORY / "settings.toml").read_bytes(), ".tcid.toml") == Config(
        ignore=("legacy/", "*.e2e.ts", "!keep.e2e.ts"),
        rules=frozenset({"unknown-param", "void-return", "vague-title", "non-informative-comment"}),
        sensitivity="high",
        max_comments=25,
        commands=frozenset({"check", "ignore"}),
        fixes=Fixes(on_install=False, on_push=True, commit_prefix="docs: ", sign_off=True),
        feedback=Feedback(record=False, export=True),
        judge=Judge(enabled=False, private=True),
    )
