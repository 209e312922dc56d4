"""Reads the judge's settings from environment variables only, so that a repository cannot set them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..errors import ConfigError

_DEFAULT_LIMITS = {"TCID_JUDGE_MAX_TOKENS": 200_000, "TCID_JUDGE_CONCURRENCY": 4, "TCID_JUDGE_TIMEOUT": 180}


@dataclass(frozen=True, slots=True)
class JudgeSettings:
    """An OpenAI-compatible endpoint and the limits on its use."""

    url: str = field(repr=False)
    model: str
    api_key: str | None = field(repr=False)
    max_tokens: int
    """The token budget of one run."""
    concurrency: int
    timeout: int
    """The timeout in seconds of one request, including its retries."""


def read_judge_settings(environment: Mapping[str, str]) -> JudgeSettings | None:
    """Return the settings in `environment`, or None if TCID_JUDGE_URL is unset.

    Raises `ConfigError` for an invalid variable. The message omits the value, which could be the API key.
    """
    variables = {name: value.strip() for name, value in environment.items() if value.strip()}
    if "TCID_JUDGE_URL" not in variables:
        return None
    if not is_web_address(variables["TCID_JUDGE_URL"]):
        raise ConfigError("TCID_JUDGE_URL must be an address such as http://localhost:11434/v1")
    if "@" in variables["TCID_JUDGE_URL"] or "?" in variables["TCID_JUDGE_URL"]:
        raise ConfigError("TCID_JUDGE_URL takes no password or query; put the key in TCID_JUDGE_API_KEY")
    if "TCID_JUDGE_MODEL" not in variables:
        raise ConfigError("set TCID_JUDGE_MODEL to the name of a model that TCID_JUDGE_URL serves")
    if (key := variables.get("TCID_JUDGE_API_KEY")) and not (key.isascii() and key.isprintable()):
        raise ConfigError("TCID_JUDGE_API_KEY must be one line of ASCII")
    limits = []
    for name, default in _DEFAULT_LIMITS.items():
        if not (text := variables.get(name, str(default))).isdecimal() or not 0 < float(text) < 1e12:
            raise ConfigError(f"{name} must be a whole number above 0")
        limits.append(int(text))
    url = variables["TCID_JUDGE_URL"].rstrip("/").removesuffix("/chat/completions")
    return JudgeSettings(url, variables["TCID_JUDGE_MODEL"], key, *limits)


def is_web_address(url: str) -> bool:
    """Return whether `url` is an HTTP or HTTPS URL with a host and a valid port."""
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
