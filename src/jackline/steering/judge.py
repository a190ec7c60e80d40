"""Asking the user's own model endpoint for an opinion. No opinion is ever part of a verdict."""

import json
import threading
import urllib.error
import urllib.request
from collections.abc import Callable, Collection
from typing import Any

from jackline.base.endpoints import NoRedirects
from jackline.base.errors import JacklineError
from jackline.base.places import Environment, user_config
from jackline.base.redact import redact
from jackline.base.text import one_line
from jackline.config import settings

_LARGEST_ANSWER = 1 << 20


class Judge:
    """After its first failure it warns once, and asks no more."""

    def __init__(self, config: settings.Judge, env: Environment, warn: Callable[[str], None]) -> None:
        if not config.url:
            raise JacklineError(f"No judge is configured. Set `url` and `model` under [judge] in {user_config(env)}.")
        self._config, self._env, self._warn = config, env, warn
        self.failed = False

    @property
    def model(self) -> str:
        return self._config.model

    def ask(self, instructions: str, material: str, keys: Collection[str]) -> dict[str, Any] | None:
        """The JSON object that the model answers with, which has one of `keys`. None when the endpoint has failed."""
        if self.failed:
            return None
        outcome: list[dict[str, Any] | str] = []
        # A socket's timeout starts again with each byte, so the whole exchange gets a deadline of its own.
        worker = threading.Thread(target=lambda: outcome.append(self._exchange(instructions, material)), daemon=True)
        worker.start()
        worker.join(self._config.timeout)
        answer = outcome[0] if outcome else f"no answer within {self._config.timeout:g} s"
        if isinstance(answer, dict):
            if any(key in answer for key in keys):
                return answer
            answer = "its JSON answers none of the questions"
        self.failed = True
        self._warn(
            f"The judge gave no opinion ({one_line(redact(answer), 200)}), and is not asked again. Check [judge]."
        )
        return None

    def _exchange(self, instructions: str, material: str) -> dict[str, Any] | str:
        """The answer, or why there is none."""
        config = self._config
        key = self._env.get(config.key_env, "").strip()
        if config.key_env and not (key and key.isascii() and key.isprintable()):
            return f"{config.key_env} holds no key"
        if not config.url.startswith(("http://", "https://")):
            return "its url does not start with http:// or https://"
        try:
            request = self._request(key, instructions, redact(material))
            with urllib.request.build_opener(NoRedirects).open(request, timeout=config.timeout + 1) as response:
                body = response.read(_LARGEST_ANSWER)
        except urllib.error.HTTPError as error:
            error.close()
            return f"HTTP status {error.code}"
        except Exception as error:
            return str(getattr(error, "reason", None) or repr(error))
        try:
            return _object_in(self._text_of(json.loads(body)))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return f"its answer is not the JSON that was asked for, in the {config.api} protocol"

    def _request(self, key: str, instructions: str, material: str) -> urllib.request.Request:
        config = self._config
        messages = [{"role": "user", "content": material}]
        body: dict[str, Any] = {"model": config.model, "messages": messages}
        base = config.url.rstrip("/")
        if config.api == "anthropic":
            body.update(system=instructions, max_tokens=1_000)
            url = base.removesuffix("/messages").removesuffix("/v1") + "/v1/messages"
            headers = {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}
        else:
            messages.insert(0, {"role": "system", "content": instructions})
            base = base.removesuffix("/chat/completions")
            url = (base if base.count("/") > 2 else f"{base}/v1") + "/chat/completions"
            headers = {"Authorization": f"Bearer {key}"} if key else {}
        return urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})

    def _text_of(self, answer: Any) -> str:
        if self._config.api == "anthropic":
            return "".join(block.get("text", "") for block in answer["content"])
        return str(answer["choices"][0]["message"]["content"])


def _object_in(text: str) -> dict[str, Any]:
    """Models wrap JSON in prose or a code fence."""
    found = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    return dict(found)
