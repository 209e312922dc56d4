"""A fake OpenAI-compatible server whose responses a test configures."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from flask import Flask, request
from openapi_schema_validator import OAS31Validator

from .fake_github.openapi import Json
from .fake_github.server import serve_app

API_KEY = "sk-fake-secret"
TOKENS_PER_REQUEST = 500


def build_completion(content: str) -> Json:
    return {"choices": [{"message": {"content": content}}], "usage": {"total_tokens": TOKENS_PER_REQUEST}}


@dataclass
class FakeJudge:
    environment: dict[str, str] = field(default_factory=dict)
    corrections: dict[str, tuple[str, str, str | None]] = field(default_factory=dict)
    """By description: the flagged words, the evidence and the corrected text. All others are consistent."""
    override_response: Callable[[Json], Any] = lambda _: None
    """Called with each request body. A result other than None replaces the default response."""
    request_bodies: list[Json] = field(default_factory=list)
    request_headers: list[dict[str, str]] = field(default_factory=list)

    def list_descriptions(self, schema_name: str = "Sorting") -> list[str]:
        """Return the descriptions in the received requests whose response schema is `schema_name`."""
        return [
            description["text"]
            for body in self.request_bodies
            if get_schema_name(body) == schema_name
            for description in parse_descriptions(body)
        ]

    def build_response(self, body: Json) -> Json:
        if get_schema_name(body) == "Sorting":
            response = {
                str(description["id"]): "W" if description["text"] in self.corrections else "C"
                for description in parse_descriptions(body)
            }
        else:
            (description,) = parse_descriptions(body)
            response = dict(
                zip(("words", "evidence", "corrected"), self.corrections[description["text"]], strict=True), label="W"
            )
        OAS31Validator(body["response_format"]["json_schema"]["schema"]).validate(response)
        return build_completion(json.dumps(response))


def get_schema_name(body: Json) -> str:
    return body["response_format"]["json_schema"]["name"]


def parse_descriptions(body: Json) -> list[Json]:
    return [description for item in json.loads(body["messages"][1]["content"]) for description in item["descriptions"]]


@contextmanager
def run_fake_judge() -> Iterator[FakeJudge]:
    judge, app = FakeJudge(), Flask(__name__)

    @app.post("/v1/chat/completions")
    def complete() -> Any:
        judge.request_bodies.append(body := request.get_json())
        judge.request_headers.append(dict(request.headers))
        return judge.override_response(body) or judge.build_response(body)

    with serve_app(app) as address:
        variables = {"TCID_JUDGE_URL": f"{address}/v1", "TCID_JUDGE_MODEL": "fake-model", "TCID_JUDGE_API_KEY": API_KEY}
        judge.environment = variables | {"no_proxy": "*"}
        yield judge
