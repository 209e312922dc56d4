"""Read and validate the operator's settings from the environment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from dotenv import dotenv_values
from redis import ConnectionPool

from tcid.errors import ConfigError
from tcid.judge.settings import JudgeSettings, is_web_address, read_judge_settings

from .github_urls import get_hosted_urls

REQUIRED_VARIABLES = ("TCID_APP_ID", "TCID_PRIVATE_KEY_FILE", "TCID_WEBHOOK_SECRET")
ENV_FILE_NAME = "tcid.env"
"""The file that `setup` writes in the data directory. It is read unless the environment sets TCID_APP_ID."""


@dataclass(frozen=True, slots=True)
class AppSettings:
    """The credentials and API URL with which to authenticate as the GitHub App."""

    id: int
    private_key: str = field(repr=False)
    api_url: str


@dataclass(frozen=True, slots=True)
class StorageSettings:
    """The URL of a shared Redis or, if that is None, the data directory of an embedded one."""

    redis_url: str | None = field(repr=False)
    data_directory: Path


@dataclass(frozen=True, slots=True)
class BotSettings:
    """All of the operator's settings."""

    app: AppSettings
    webhook_secrets: tuple[str, ...] = field(repr=False)
    """The current secret and, during a rotation, the previous one."""
    allowed_accounts: frozenset[str]
    """The lowercase logins of the users and organizations to serve. An empty set allows all."""
    storage: StorageSettings
    model_directory: Path | None
    judge: JudgeSettings | None


def read_storage_settings(environment: Mapping[str, str]) -> StorageSettings:
    """Return the storage settings in `environment`, or raise `ConfigError`."""
    variables = _load_variables(environment)
    return StorageSettings(_validate_redis_url(variables.get("TCID_REDIS_URL")), _get_data_directory(variables))


def read_settings(environment: Mapping[str, str]) -> BotSettings:
    """Return the settings in `environment`, where an empty variable counts as unset.

    Raise a `ConfigError` that names the invalid variable but not its value, which may be a misplaced secret.
    """
    variables = _load_variables(environment)
    if missing_names := [name for name in REQUIRED_VARIABLES if name not in variables]:
        raise ConfigError(
            f"set {', '.join(missing_names)}, from the GitHub App's settings page, or run `tcid-bot setup`"
        )
    if not variables["TCID_APP_ID"].isdecimal():
        raise ConfigError('TCID_APP_ID must be the number shown as "App ID" on the App\'s settings page')
    app = AppSettings(
        int(variables["TCID_APP_ID"]),
        _read_private_key(Path(variables["TCID_PRIVATE_KEY_FILE"])),
        _normalize_api_url(variables.get("TCID_GITHUB_API_URL", "https://api.github.com")),
    )
    model_directory = Path(variables["TCID_MODEL"]).expanduser() if "TCID_MODEL" in variables else None
    if model_directory and not model_directory.is_dir():
        raise ConfigError("TCID_MODEL must be a model directory that tcid-train wrote")
    secrets = tuple(variables[name] for name in ("TCID_WEBHOOK_SECRET", "TCID_OLD_WEBHOOK_SECRET") if name in variables)
    allowed_accounts = frozenset(variables.get("TCID_ACCOUNTS", "").replace(",", " ").lower().split())
    storage = read_storage_settings(variables)
    return BotSettings(app, secrets, allowed_accounts, storage, model_directory, read_judge_settings(variables))


def _get_data_directory(variables: Mapping[str, str]) -> Path:
    return Path(variables.get("TCID_DATA_DIR", Path(variables.get("XDG_STATE_HOME", "~/.local/state")) / "tcid"))


def _load_variables(environment: Mapping[str, str]) -> dict[str, str]:
    variables = {name: value for name, value in environment.items() if value}
    if "TCID_APP_ID" in variables:
        return variables
    return _read_env_file(_get_data_directory(variables).expanduser() / ENV_FILE_NAME) | variables


def _read_env_file(path: Path) -> dict[str, str]:
    try:
        variables = dotenv_values(path, interpolate=False, encoding="utf-8-sig")
    except OSError, UnicodeDecodeError:
        raise ConfigError(f"cannot read {path} as UTF-8 text; check its permissions and encoding") from None
    return {name: value for name, value in variables.items() if value}


def _read_private_key(path: Path) -> str:
    try:
        pem = path.expanduser().read_bytes()
        if isinstance(load_pem_private_key(pem, password=None), RSAPrivateKey):
            return pem.decode()
    except OSError as error:
        raise ConfigError(f"cannot read the file that TCID_PRIVATE_KEY_FILE names: {error.strerror}") from None
    except ValueError, TypeError, UnsupportedAlgorithm:
        pass
    raise ConfigError("TCID_PRIVATE_KEY_FILE must name the App's .pem file: an RSA key with no passphrase")


def _normalize_api_url(url: str) -> str:
    if is_web_address(url):
        hosted_urls = get_hosted_urls(url)
        return hosted_urls[1] if hosted_urls else url.rstrip("/")
    raise ConfigError("TCID_GITHUB_API_URL must be a URL such as https://HOST/api/v3")


def _validate_redis_url(url: str | None) -> str | None:
    try:
        if url is not None:
            ConnectionPool.from_url(url)
    except ValueError:
        raise ConfigError("TCID_REDIS_URL must be a redis://, rediss:// or unix:// URL") from None
    return url
