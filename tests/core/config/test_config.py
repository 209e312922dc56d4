import pytest

from tcid.config.settings import Config, Feedback, Fixes, parse_config
from tcid.errors import ConfigError

FULL = 'version = 1\nignore = ["légacy/"]\nsensitivity = "low"\nmax-comments = 3\n[rules]\njavadoc = false\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_every_setting_is_read(encoding, ending):
    data = FULL.replace("\n", ending).encode(encoding)
    rules = frozenset({"test-title", "unknown-param", "void-return"})
    assert parse_config(data, "x") == Config(("légacy/",), rules, "low", 3)


def test_the_bots_settings_are_read():
    data = b'[commands]\nfix = false\n[fixes]\non-push = true\ncommit-prefix = "docs(a/b):"\n[feedback]\nexport = true'
    config = parse_config(data, "x")
    assert config.commands == {"check", "ignore"}
    assert (config.fixes, config.feedback) == (Fixes(None, True, "docs(a/b):", False), Feedback(True, True))


def test_an_empty_file_gives_the_defaults():
    assert parse_config(b"", "x") == Config()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"max_comments = 3", "did you mean 'max-comments'"),
        (b"max-comments = true", "max-comments must be"),
        (b"max-comments = 51", "from 0 to 50"),
        (b'sensitivity = "loud"', "unknown sensitivity 'loud'"),
        (b'ignore = "legacy"', "ignore must be a list"),
        (b"ignore = ['src\\old']", "with / between directories"),
        (b'ignore = ["!"]', "not a valid pattern"),
        (b'test-functions = "scenario"', "test-functions must be a list"),
        (b'test-functions = ["scenario()"]', "is not a function name"),
        (b'rules = ["javadoc"]', "rules must be a table"),
        (b"[rules]\njavadocs = false", "did you mean 'javadoc'"),
        (b'[rules]\njavadoc = "off"', "rules.javadoc must be true or false"),
        (b"[fixes]\nsignoff = true", "did you mean 'sign-off'"),
        (b'[fixes]\nbranch-prefix = "../a"', "fixes.branch-prefix '../a' must be"),
        (b'[fixes]\nbranch-prefix = "a//"', "fixes.branch-prefix 'a//' must be"),
        (b'[fixes]\nbranch-prefix = "pull-3-"', "fixes.branch-prefix 'pull-3-' must be"),
        (b"[fixes]\ncommit-prefix = 1", "fixes.commit-prefix must be a string"),
        (b'[fixes]\ncommit-prefix = "Fixes #1"', "commit-prefix must be one line"),
        (b'[fixes]\ncommit-prefix = "closes GH-1"', "commit-prefix must be one line"),
        (b'[fixes]\ncommit-prefix = "a\\nb"', "commit-prefix must be one line"),
        (b"version = 2\nnovel = 1", "version is 2"),
        (b"\nignore = [", "Invalid value"),
        (FULL.encode("cp1252"), "not UTF-8"),
        (b"version = 1\n" + "max-comments = 3".encode("utf-16-le"), "PowerShell's >>"),
        (b"version = 1\r\n<<<<<<< HEAD\r\n=======\r\n>>>>>>> b\r\n", "line 2 is a merge conflict marker"),
        (b'ignore = ["src\\old"]', "with / between directories"),
        (b'ignore = ["src\\test"]', "with / between directories"),
        ("sensitivity = \u201chigh\u201d".encode(), "straight quotes"),
        (b"sensitivity = high", "put strings in quotes"),
        (b"sensitivity: high", "write name = value"),
        (b"[rules]\njavadoc = False", "in lower case"),
        (b'sensitivity = "HIGH"', "did you mean 'high'"),
        (b'[rules]\njavadoc = false\nsensitivity = "high"', "move it above the first [table]"),
        (b"javadoc = false", "javadoc belongs under [rules]"),
        (b"ignore = " + b"[" * 5000, "nested"),
        (b"#" * 200_000, "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_setting_is_named_with_its_file(data, cause):
    with pytest.raises(ConfigError, match=r"^web/\.tcid\.toml: ") as error:
        parse_config(data, "web/.tcid.toml")
    assert cause in str(error.value)
