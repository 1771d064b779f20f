"""Asks for one JSON answer, in OpenAI's chat protocol or Anthropic's, under a budget of calls."""

import json
import re
import time
from typing import Any

import httpx

from memory_hygiene.core import limits
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.settings import Settings
from memory_hygiene.judge.endpoint import endpoint_of
from memory_hygiene.text.secrets import MASKED, mask

_TOKENS_LOCAL = 4096
_TOKENS = 16_384  # a provider's model spends part of the allowance on reasoning
_LONGEST_WAIT = 60.0
_BAD_REQUEST = (400, 413, 422)


class NoAnswer(HygieneError):
    """This batch got no usable answer. The next one may."""


class Stopped(HygieneError):
    """No more calls will be made."""


class ModelClient:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.endpoint, self.calls = settings, endpoint_of(settings), 0
        self._anthropic = settings.judge_provider == "anthropic"

    def ask(self, system: str, user: str, schema: dict[str, Any]) -> Any:
        """Every request counts against the budget, retries too."""
        settings, name = self.settings, self.endpoint.name
        request = json.dumps(self._request(system, user, schema)).encode()
        for attempt in range(settings.http_retries + 1):
            if self.calls >= settings.judge_budget:
                raise Stopped(f"the budget is spent (judge-budget is {settings.judge_budget})")
            self.calls += 1
            status, retry_after, body = self._post(request)
            if status == 200:
                return self._answer(body)
            wait = float(retry_after) if retry_after.isdecimal() else settings.retry_delay * 2**attempt
            last = attempt == settings.http_retries or self.calls == settings.judge_budget
            if (status != 429 and status < 500) or last or wait > _LONGEST_WAIT:
                break
            time.sleep(wait)
        said = "a redirect, which is never followed" if 300 <= status < 400 else self._complaint(body)
        raise (NoAnswer if status in _BAD_REQUEST else Stopped)(f"{name} answered {status}{said and ': ' + said}")

    def _request(self, system: str, user: str, schema: dict[str, Any]) -> dict[str, Any]:
        """With no `temperature`, and no `max_tokens` in OpenAI's protocol: its current models refuse both."""
        model, is_local = self.settings.judge_model, self.endpoint.loopback
        messages, tokens = [{"role": "user", "content": user}], _TOKENS_LOCAL if is_local else _TOKENS
        if self._anthropic:
            return {
                "model": model,
                "max_tokens": tokens,
                "system": system,
                "messages": messages,
                "output_config": {"format": {"type": "json_schema", "schema": _unbounded(schema)}},
            }
        shape = {"name": "answers", "strict": True, "schema": schema if is_local else _unbounded(schema)}
        return {
            "model": model,
            "messages": [{"role": "system", "content": system}, *messages],
            "response_format": {"type": "json_schema", "json_schema": shape},
            "max_completion_tokens": tokens,
        }

    def _post(self, request: bytes) -> tuple[int, str, bytes]:
        endpoint, seconds = self.endpoint, self.settings.judge_timeout
        headers = {"content-type": "application/json", "accept-encoding": "identity"}
        if self._anthropic:
            headers["anthropic-version"] = "2023-06-01"
        if endpoint.key:
            headers |= {"x-api-key": endpoint.key} if self._anthropic else {"authorization": f"Bearer {endpoint.key}"}
        deadline, body = time.monotonic() + seconds, b""
        try:
            # A proxy from the environment would carry a loopback request off this machine.
            with (
                httpx.Client(timeout=seconds, follow_redirects=False, trust_env=not endpoint.loopback) as client,
                client.stream("POST", endpoint.url, content=request, headers=headers) as response,
            ):
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limits.RESPONSE_BYTES:
                        raise NoAnswer(f"its answer is over the limit of {limits.RESPONSE_BYTES:,} bytes")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                return response.status_code, response.headers.get("retry-after", ""), body
        except httpx.TimeoutException as error:
            raise Stopped(f"{endpoint.name} did not answer in {seconds:g} s (judge-timeout)") from error
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
            raise Stopped(f"{endpoint.name} could not be reached: {self._safe(str(error))}") from error

    def _answer(self, body: bytes) -> Any:
        try:
            reply = json.loads(body)
            if self._anthropic:
                text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
                complete = reply.get("stop_reason") == "end_turn"
            else:
                text = reply["choices"][0]["message"]["content"]
                complete = reply["choices"][0].get("finish_reason") in ("stop", None)
            if not complete:
                raise NoAnswer("its answer was cut off or refused")
            # Servers that ignore the schema wrap the object in a code fence, or think aloud first.
            text = re.sub(r"(?s)\A\s*<think>.*?</think>", "", text)
            return json.loads(text[text.index("{") : text.rindex("}") + 1])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise NoAnswer("its answer was not the JSON that was asked for") from error

    def _complaint(self, body: bytes) -> str:
        try:
            error = json.loads(body)["error"]
            return self._safe(str(error["message"] if isinstance(error, dict) else error))
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""

    def _safe(self, text: str) -> str:
        key = self.endpoint.key
        return " ".join(mask(text.replace(key, MASKED) if key else text).split())[:200]


def _unbounded(schema: Any) -> Any:
    """Bounds keep a small local model from rambling, but the providers refuse a schema that has them."""
    if not isinstance(schema, dict):
        return schema
    return {key: _unbounded(value) for key, value in schema.items() if key not in ("maxItems", "maxLength")}
