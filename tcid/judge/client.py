"""Sends prompts to an OpenAI-compatible endpoint, concurrently and within a token budget."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from ..core.records import JudgeUsage
from .prompts import Prompt
from .request_options import RequestOptions
from .settings import JudgeSettings

# The client would also send what the user's OPENAI_* variables hold, which is meant for another host.
_ALLOWED_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"}
_REJECTED_REQUEST_STATUSES = (400, 413, 422)
_STATUS_HINTS = {
    401: "; check TCID_JUDGE_API_KEY",
    403: "; check TCID_JUDGE_API_KEY",
    404: "; check TCID_JUDGE_URL and TCID_JUDGE_MODEL",
    429: " (rate limit)",
}


class EndpointUnavailableError(Exception):
    """Further requests would fail too. The message never quotes the response, which may hold the key or code."""


class UnusableReplyError(Exception):
    """One request was rejected, or its reply is truncated, empty or invalid."""


class BudgetExhaustedError(Exception):
    """The remaining tokens of TCID_JUDGE_MAX_TOKENS do not cover a request."""


class _RejectedRequestError(UnusableReplyError):
    def __init__(self, message: str, response_text: str) -> None:
        super().__init__(message)
        self.response_text = response_text


class _TruncatedReplyError(UnusableReplyError):
    pass


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class _Usage(BaseModel):
    total_tokens: int = Field(gt=0, lt=10**9)


class _UsageReport(BaseModel):
    usage: _Usage


class Endpoint:
    """The connection of one run. It adds its requests and tokens to `usage`."""

    def __init__(self, settings: JudgeSettings, usage: JudgeUsage) -> None:
        self._settings, self._usage = settings, usage
        self._reserved_tokens, self._reservation_released = 0, asyncio.Condition()
        self._options = RequestOptions()
        # A redirect would send the code to a host that the user did not name.
        http = openai.DefaultAsyncHttpxClient(follow_redirects=False, event_hooks={"request": [self._prepare_request]})
        self.client = openai.AsyncOpenAI(base_url=settings.url, api_key="unused", http_client=http, max_retries=2)

    async def request_reply[Reply: BaseModel](self, prompt: Prompt[Reply]) -> Reply:
        """Return the reply to `prompt`, or raise one of this module's errors.

        A rejected or truncated request is retried with other options. Later requests start from those that worked.
        """
        options = initial_options = self._options
        while True:
            try:
                reply = await self._request_once(prompt, options)
            except _RejectedRequestError as error:
                if not (fallback := options.get_fallback(error.response_text)):
                    raise
                options = fallback
            except _TruncatedReplyError:
                if not (fallback := options.increase_limit()):
                    raise
                options = fallback
            else:
                if options != initial_options:
                    self._options = options
                return reply

    async def _request_once[Reply: BaseModel](self, prompt: Prompt[Reply], options: RequestOptions) -> Reply:
        output_limit = options.get_output_limit(prompt)
        async with self._reserve_tokens(prompt.tokens + prompt.reply_tokens, prompt.tokens + output_limit) as reserved:
            granted_limit = reserved - prompt.tokens
            response = await self._post_completion(prompt, options.build_parameters(prompt, granted_limit))
        try:
            return _parse_reply(response, prompt.reply, granted_limit)
        except _TruncatedReplyError:
            if granted_limit < output_limit:
                raise BudgetExhaustedError from None
            raise

    @asynccontextmanager
    async def _reserve_tokens(self, min_tokens: int, max_tokens: int) -> AsyncIterator[int]:
        """Reserve `max_tokens` of the budget or, once no other request is running, as few as `min_tokens`."""
        async with self._reservation_released:
            await self._reservation_released.wait_for(
                lambda: self._get_remaining_tokens() >= max_tokens or not self._reserved_tokens
            )
            if (reserved := min(max_tokens, self._get_remaining_tokens())) < min_tokens:
                raise BudgetExhaustedError
            self._reserved_tokens += reserved
        try:
            yield reserved
        finally:
            self._reserved_tokens -= reserved
            async with self._reservation_released:
                self._reservation_released.notify_all()

    def _get_remaining_tokens(self) -> int:
        return self._settings.max_tokens - self._usage.tokens - self._reserved_tokens

    async def _post_completion[Reply: BaseModel](self, prompt: Prompt[Reply], parameters: dict[str, Any]) -> bytes:
        messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]
        body = {"model": self._settings.model, "messages": messages, **parameters}
        try:
            async with asyncio.timeout(self._settings.timeout):
                # As bytes, since the client does not validate a response against its own types.
                response = await self.client.post(
                    "/chat/completions", body=body, cast_to=bytes, options={"timeout": None}
                )
        except TimeoutError:
            raise EndpointUnavailableError(
                f"the judge endpoint did not respond within {self._settings.timeout} s (TCID_JUDGE_TIMEOUT)"
            ) from None
        except openai.APIConnectionError:
            raise EndpointUnavailableError("the judge endpoint cannot be reached; check TCID_JUDGE_URL") from None
        except openai.APIStatusError as error:
            message = f"the judge endpoint returned HTTP {error.status_code}{_STATUS_HINTS.get(error.status_code, '')}"
            if error.status_code in _REJECTED_REQUEST_STATUSES:
                raise _RejectedRequestError(message, error.response.text) from None
            raise EndpointUnavailableError(message) from None
        spent_tokens = prompt.tokens + len(response) // 3
        with suppress(ValidationError):
            spent_tokens = _UsageReport.model_validate_json(response).usage.total_tokens
        self._usage.tokens += spent_tokens
        return response

    async def _prepare_request(self, request: Any) -> None:
        self._usage.requests += 1
        for name in set(request.headers) - _ALLOWED_HEADERS:
            del request.headers[name]
        if self._settings.api_key:
            request.headers["Authorization"] = f"Bearer {self._settings.api_key}"


def _parse_reply[Reply: BaseModel](response: bytes, reply_type: type[Reply], output_limit: int) -> Reply:
    """Return the reply in a completion, or raise `UnusableReplyError` with the reason that there is none."""
    try:
        choice = _Completion.model_validate_json(response).choices[0]
    except ValidationError:
        raise UnusableReplyError("the response is not a chat completion; check TCID_JUDGE_URL") from None
    # A server that does not enforce the schema lets a model put its reasoning or a code fence around the JSON.
    text = (choice.message.content or "").rpartition("</think>")[2].partition("<think>")[0]
    with suppress(ValidationError):
        return reply_type.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    if choice.finish_reason == "length":
        raise _TruncatedReplyError(
            f"the judge's reply was truncated at the limit of {output_limit:,} output tokens or at the end of its "
            "context window; lower the model's reasoning effort or enlarge its window"
        )
    if choice.finish_reason in ("content_filter", "refusal") or choice.message.refusal:
        raise UnusableReplyError("the judge or its content filter refused to answer")
    if not text.strip():
        raise UnusableReplyError("the judge's replies are empty")
    raise UnusableReplyError("the judge's replies do not follow the schema")
