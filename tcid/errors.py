"""The expected errors. Each message names the cause and, where there is one, the next step."""


class TcidError(Exception):
    """A failure that is shown to the user as a message, without a traceback."""


class ConfigError(TcidError):
    """A settings file, baseline or option is invalid."""

    def __init__(self, message: str, *, path: str | None = None) -> None:
        """`path` is the invalid file, if the error concerns one. It is prepended to `message`."""
        super().__init__(f"{path}: {message}" if path else message)
        self.path = path


class UnsafeEdit(TcidError):
    """An edit cannot be verified as safe. It is rejected, and the message is reported as the reason."""


class SkippedFile(TcidError):
    """A file cannot be checked. The run continues, and the message is reported as the reason."""
