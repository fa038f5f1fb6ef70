"""Requests to an OpenAI-compatible server, such as vLLM."""

import asyncio
import random
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from email.utils import mktime_tz, parsedate_tz
from itertools import islice
from typing import Any

import httpx
import orjson

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.settings import Settings

# A body, and what makes a result of the reply. That raises if the reply is not whole and well-formed.
type Request[T] = tuple[dict[str, Any], Callable[[Any], T]]

ATTEMPTS = 5
# A request that timed out or was answered badly has cost the server real work.
COSTLY_ATTEMPTS = 2
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60


class UnusableReply(Exception):
    """Completes the sentence "The server at ...", and never quotes the reply."""


class Endpoint:
    """One server. All calls share its connections and its bound on concurrent requests.

    No error quotes a reply, since servers echo prompts and keys in theirs.
    """

    def __init__(self, settings: Settings, purpose: str) -> None:
        """`purpose` starts the names of the server's settings, as in llm_url and llm_api_key."""
        self.url: str = getattr(settings, f"{purpose}_url")
        key = getattr(settings, f"{purpose}_api_key")
        self._setting = f"NOSOGRAPH_{purpose.upper()}"
        self._concurrency = settings.remote_concurrency
        self._timeout = settings.remote_timeout_seconds
        self._slots = asyncio.Semaphore(self._concurrency)
        self._client = httpx.AsyncClient(
            base_url=self.url,
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}),
            limits=httpx.Limits(max_connections=None),
            timeout=None,
            verify=ssl.create_default_context(),
            # Patients' text goes to the configured server, never to a proxy that the environment names.
            trust_env=False,
        )
        # Unlike a blocked thread, a task can be cancelled. That closes its connection, and the server stops.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name=purpose, daemon=True).start()

    def post[T](self, path: str, requests: Iterable[Request[T]]) -> Iterator[tuple[int, T]]:
        """Each request's position and result, as they arrive."""
        waiting = enumerate(requests)
        running: dict[Future[T], int] = {}
        try:
            while True:
                for index, request in islice(waiting, self._concurrency - len(running)):
                    running[asyncio.run_coroutine_threadsafe(self._ask(path, *request), self._loop)] = index
                if not running:
                    return
                progress.check()
                done = wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done
                # Results go before a failure, so that the caller can keep them.
                for future in sorted(done, key=lambda each: each.exception() is not None):
                    yield running.pop(future), future.result()
        finally:
            for future in running:
                future.cancel()

    async def _ask[T](self, path: str, body: dict[str, Any], read: Callable[[Any], T]) -> T:
        costly = 0
        for attempt in range(1, ATTEMPTS + 1):
            pause = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) * random.uniform(1, 1.25)
            try:
                async with self._slots, asyncio.timeout(self._timeout):
                    reply = await self._client.post(path, content=orjson.dumps(body))
                if reply.is_success:
                    return _read(reply, read)
                fault = f"answered with status {reply.status_code}. {self._remedy(reply.status_code, body)}"
                pause = max(pause, _retry_after(reply))
                if reply.status_code not in (408, 429) and not reply.is_server_error:
                    break
            except httpx.RequestError as error:
                fault = f"cannot be reached ({type(error).__name__}). Start it, or check {self._setting}_URL."
            except TimeoutError:
                fault = f"gave no answer in {self._timeout:g} s. Raise NOSOGRAPH_REMOTE_TIMEOUT_SECONDS."
                costly += 1
            except UnusableReply as error:
                fault = str(error)
                costly += 1
            if attempt == ATTEMPTS or costly == COSTLY_ATTEMPTS or pause > LONGEST_PAUSE_SECONDS:
                break
            await asyncio.sleep(pause)
        raise NosographError(f"The server at {self.url} {fault}")

    def _remedy(self, status: int, body: dict[str, Any]) -> str:
        if status in (401, 403):
            return f"Check {self._setting}_API_KEY."
        if status == 404 or status < 400:
            return f"Check that it serves '{body['model']}', and that {self._setting}_URL ends in /v1."
        if status == 429:
            return "Try again later, or lower NOSOGRAPH_REMOTE_CONCURRENCY."
        if status < 500:
            return "A text may be too long for its model, or a feature switched off. Its log has the reason."
        return "Its log has the reason."


def _read[T](reply: httpx.Response, read: Callable[[Any], T]) -> T:
    try:
        return read(orjson.loads(reply.content))
    except ValueError, LookupError, TypeError, AttributeError:
        raise UnusableReply("sent a malformed reply. Check that it follows the OpenAI API.") from None


def _retry_after(reply: httpx.Response) -> float:
    """The header holds seconds or a date."""
    value = reply.headers.get("Retry-After", "0")
    if date := parsedate_tz(value):
        return mktime_tz(date) - time.time()
    return float(value) if value.replace(".", "", 1).isdecimal() else 0
