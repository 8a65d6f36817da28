"""A client of OpenAI's chat completions. It goes past Scrapy, whose logs, caches and archives would hold the key."""

import json
import os
from typing import Any
from urllib.parse import urlsplit

from aiohttp import ClientError, ClientSession, ClientTimeout

from racecrawl.extract.question import INSTRUCTIONS, SCHEMA
from racecrawl.items import InputError
from racecrawl.settings import key_variable

MAX_REPLY = 256 * 1024
_PATH = "/chat/completions"
# Some servers and models refuse one of these.
_OPTIONS = {
    "temperature": 0,
    "max_tokens": 2000,
    "response_format": {"type": "json_schema", "json_schema": {"name": "deadline", "strict": True, "schema": SCHEMA}},
}
_REFUSED = (400, 413, 422)


class ChatError(Exception):
    """In our own words alone, since a server's or a library's may quote the key."""


class QuestionError(ChatError):
    """The next question may fare better."""


class Chat:
    def __init__(self, url: str, model: str | None, seconds: float) -> None:
        try:
            parts = urlsplit(url.strip())
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or "@" in parts.netloc:
            raise InputError("RACECRAWL_SECOND_READER_URL must be like http://localhost:8080/v1, with no password.")
        if not model:
            raise InputError("RACECRAWL_SECOND_READER_URL needs RACECRAWL_SECOND_READER_MODEL, the model's name.")
        if not seconds > 0:
            raise InputError("RACECRAWL_SECOND_READER_TIMEOUT must be more than 0.")
        key = os.environ.get(key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{key_variable} holds a line break, or a character that is not ASCII.")
        self.host, self.model = parts.netloc, model
        self._url = parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()
        self._headers = {"Accept-Encoding": "identity", **({"Authorization": f"Bearer {key}"} if key else {})}
        self._seconds, self._options = seconds, _OPTIONS

    async def ask(self, text: str) -> str:
        status, body = await self._post(text, self._options)
        if status in _REFUSED and self._options:
            status, body = await self._post(text, {})
            self._options = {} if status == 200 else self._options
        if status != 200:
            raise (QuestionError if status in _REFUSED else ChatError)(f"it answered HTTP {status}")
        try:
            content = json.loads(body)["choices"][0]["message"]["content"]
            if isinstance(content, list):
                content = "".join(each.get("text", "") for each in content)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ChatError("its reply is no chat completion") from None
        if not content or not isinstance(content, str):
            raise QuestionError("its reply is empty")
        return content

    async def _post(self, text: str, options: dict[str, Any]) -> tuple[int, bytes]:
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": text}]
        sent, body = {"model": self.model, "messages": messages, **options}, b""
        limit, may_use_proxy = ClientTimeout(self._seconds), self._url.startswith("https:")  # a proxy could read http
        try:
            async with (
                ClientSession(timeout=limit, trust_env=may_use_proxy, auto_decompress=False) as session,
                session.post(self._url, json=sent, headers=self._headers, allow_redirects=False) as response,
            ):
                async for chunk in response.content.iter_any():
                    if len(body := body + chunk) > MAX_REPLY:
                        raise QuestionError(f"its reply is over {MAX_REPLY >> 10} KiB")
                return response.status, body
        except TimeoutError:
            raise ChatError(f"it gave no answer in {self._seconds:g} s") from None
        except (ClientError, OSError, ValueError) as error:
            raise ChatError(f"it cannot be reached, or broke off ({type(error).__name__})") from None
