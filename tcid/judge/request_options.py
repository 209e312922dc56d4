"""The optional parameters of a completion request, and the fallback for each one that an endpoint rejects."""

import re
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from .prompts import CONTEXT_WINDOW_TOKENS, MIN_REASONING_TOKENS, Prompt

_REASONING_TOKEN_STEPS = (MIN_REASONING_TOKENS, 6_000, 16_000, 64_000)
_LIMIT_TOO_HIGH = re.compile(r"context|too (large|long|many)|maximum|at most|exceed|less than|range", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class RequestOptions:
    """What a request sends besides its model and messages."""

    sends_temperature: bool = True
    sends_schema: bool = True
    limit_parameter: str = "max_tokens"
    """Ollama knows only `max_tokens`, and OpenAI's reasoning models accept only `max_completion_tokens`."""
    reasoning_tokens: int = 16_000
    is_limit_capped: bool = False
    """Whether the endpoint has rejected a higher `reasoning_tokens`."""

    def get_output_limit[Reply: BaseModel](self, prompt: Prompt[Reply]) -> int:
        """Return the maximum tokens for the reasoning and the reply to `prompt`."""
        limit = prompt.reply_tokens + self.reasoning_tokens
        if self.reasoning_tokens == MIN_REASONING_TOKENS:  # One long pair can leave less room than that.
            return max(prompt.reply_tokens, min(limit, CONTEXT_WINDOW_TOKENS - prompt.input_tokens))
        return limit

    def build_parameters[Reply: BaseModel](self, prompt: Prompt[Reply], output_limit: int) -> dict[str, Any]:
        """Return the request's parameters, except `model` and `messages`."""
        parameters: dict[str, Any] = {self.limit_parameter: output_limit}
        if self.sends_temperature:
            parameters["temperature"] = 0
        if self.sends_schema:
            schema = {"name": prompt.reply_type.model_config["title"], "strict": True, "schema": prompt.schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        return parameters

    def get_fallback(self, error_text: str) -> RequestOptions | None:
        """Return the options to try after a rejection with the body `error_text`, or None if none is left.

        Endpoints name the rejected parameter in `error.param`, only in the message, or not at all.
        """
        if self.sends_temperature and "temperature" in error_text:
            return replace(self, sends_temperature=False)
        if self.sends_schema and ("response_format" in error_text or "json_schema" in error_text):
            return replace(self, sends_schema=False)
        if _LIMIT_TOO_HIGH.search(error_text):
            return self._decrease_limit()
        if self.limit_parameter == "max_tokens" and "max_tokens" in error_text:
            return replace(self, limit_parameter="max_completion_tokens")
        if self.sends_temperature:
            return replace(self, sends_temperature=False)
        return replace(self, sends_schema=False) if self.sends_schema else self._decrease_limit()

    def increase_limit(self) -> RequestOptions | None:
        """Return these options with more tokens for reasoning, or None if the limit is at its maximum."""
        higher = [tokens for tokens in _REASONING_TOKEN_STEPS if tokens > self.reasoning_tokens]
        return replace(self, reasoning_tokens=higher[0]) if higher and not self.is_limit_capped else None

    def _decrease_limit(self) -> RequestOptions | None:
        lower = [tokens for tokens in _REASONING_TOKEN_STEPS if tokens < self.reasoning_tokens]
        return replace(self, reasoning_tokens=lower[-1], is_limit_capped=True) if lower else None
