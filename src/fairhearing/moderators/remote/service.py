"""Calling an HTTP service politely: its address, its key, its rate limit, and its failures."""

import logging
import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from time import monotonic
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from fairhearing import __version__
from fairhearing.errors import InputError, RemoteError
from fairhearing.moderators.remote.ledger import Answer
from fairhearing.moderators.remote.pace import asked_delay, shared_pace
from fairhearing.moderators.spec import Spec

#: The options that every remote kind takes.
OPTIONS = ("url", "rate", "concurrency", "retries", "timeout", "key_env")

LONGEST_WAIT = 120.0
#: After this many comments in a row get no answer, the service is left alone for `_REST` seconds.
FAILURES_IN_A_ROW = 8
_REST = 60.0
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.5, 30.0
_KEY_IN_URL = re.compile(r"(?i)([?&](?:api[-_]?)?key=)[^&\s\"']+")
_NO_KEY = "none"
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")

#: Reads the JSON of a reply or of a refusal. None means that it knows no such reply.
Reader = Callable[[int, Any], Answer | None]

logger = logging.getLogger(__name__)


def _hide_keys(record: logging.LogRecord) -> bool:
    record.msg, record.args = _KEY_IN_URL.sub(r"\1[key]", record.getMessage()), ()
    return True


# httpx logs each URL, and Perspective's holds the key.
logging.getLogger("httpx").addFilter(_hide_keys)


@dataclass(frozen=True)
class Endpoint:
    """What a kind knows of its service. `url=` may stop short of any part of `path`."""

    #: The service that the key in `key_variable` is meant for, and the default of `url=`.
    home: str
    path: str
    key_variable: str
    key_in_query: bool = False
    needs_url: bool = False
    rate: float = math.inf
    concurrency: int = 16
    timeout: float = 30.0


class _Setback(Exception):
    """A failure that may pass."""

    def __init__(self, reason: str, *, delay: float | None = None, again: bool = True) -> None:
        self.reason, self.delay, self.again = reason, delay, again


class Service:
    """One endpoint, as a SPEC configures it. The key is read at each call and never kept."""

    def __init__(self, spec: Spec, endpoint: Endpoint) -> None:
        self.url = _full_url(spec, endpoint)
        self.host = self.url.netloc.decode()
        self.concurrency = spec.count("concurrency", endpoint.concurrency)
        #: Whether any reply has come.
        self.reached = False
        self._endpoint = endpoint
        self._rate = spec.number("rate", endpoint.rate, above=0)
        self._pace = shared_pace(self.host, self._rate)
        self._retries = spec.count("retries", 4, least=0)
        self._timeout = spec.number("timeout", endpoint.timeout, above=0)
        self._key_variable = spec.options.get("key_env", endpoint.key_variable)
        self._key_named = "key_env" in spec.options
        self._needs_key = "url" not in spec.options or self._key_named
        if not re.fullmatch(rf"[A-Z_][A-Z0-9_]*|{_NO_KEY}", self._key_variable):
            raise InputError("key_env takes a variable's name in capitals, never the key itself.")
        self._failures = 0
        self._resting_until = 0.0
        self._warned: set[str] = set()

    def forecast(self, calls: int) -> str:
        """How many calls will go where, and about how long they will take."""
        plan = f"{calls:,} call{'s' * (calls != 1)} to {self.host}"
        if math.isinf(self._rate):
            return f"{plan}, about {_duration(calls)} if it answers one a second."
        time = _duration(calls * self._pace.interval)
        return f"{plan}, about {time} at {self._rate:g} a second (rate= sets that limit)."

    def ask(self, body: Mapping[str, Any], read: Reader, stop: Event) -> Answer:
        """Post one question, retrying what may pass. Raises RemoteError for what cannot."""

        def pause(seconds: float) -> None:
            stop.wait(seconds)

        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, _Setback) and error.again),
            stop=stop_after_attempt(1 + self._retries),
            wait=self._backoff,
            sleep=pause,
            reraise=True,
        )
        try:
            answer = retrying(self._attempt, body, read, stop)
        except _Setback as setback:
            if not self.reached and setback.reason == "no connection":
                raise RemoteError(
                    f"Could not connect to {self.host}. Check url=, the network, and that the "
                    "server is running."
                ) from None
            self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                self._rest(_REST, f"failed for {FAILURES_IN_A_ROW} comments in a row")
            return Answer(reason=setback.reason, transient=True)
        if not answer.transient:
            self._failures = 0
        return answer

    def warn_once(self, subject: str, message: str) -> None:
        """Log a warning, unless there has been one on this subject."""
        if subject not in self._warned:
            self._warned.add(subject)
            logger.warning("%s", message)

    def _attempt(self, body: Mapping[str, Any], read: Reader, stop: Event) -> Answer:
        url, headers = self._signed()
        if monotonic() < self._resting_until or not self._pace.wait(stop):
            return Answer(reason="service unavailable", transient=True)
        try:
            response = self._client.post(url, json=body, headers=headers)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise _Setback("no connection") from None
        except httpx.TimeoutException:
            raise _Setback("timed out") from None
        except httpx.HTTPError:
            raise _Setback("connection lost") from None
        if not self.reached:
            # The first call spent time connecting, so it arrived later than it left.
            self._pace.hold(self._pace.interval)
            self.reached = True
        return self._interpret(response, read)

    def _interpret(self, response: httpx.Response, read: Reader) -> Answer:
        status, said = response.status_code, response.text
        if status == 401 or (status == 400 and "API key not valid" in said):
            raise self._wrong_key(response)
        if status == 429 and "insufficient_quota" in said:
            raise RemoteError(
                f"The account's quota at {self.host} is spent. Raise it, then run this again."
            )
        if status in (408, 409, 429) or status >= 500:
            raise self._setback(response)
        if status not in (200, 400, 403, 413, 422):
            raise RemoteError(
                f"{self.host} answered HTTP {status} for {self.url.path}: "
                f"{self._message(response)} Check url= and the model's name."
            )
        try:
            answer = read(status, response.json())
        except (ValueError, LookupError, TypeError, AttributeError):
            answer = None
        # A 403 may forbid one field or one comment. Where it does neither, it is the key's fault.
        if answer is None and status == 403:
            raise self._wrong_key(response)
        if answer is None:
            reason = "unreadable reply" if status == 200 else f"rejected (HTTP {status})"
            self.warn_once(reason, f"{self.host}: {reason}: {self._message(response)}")
            raise _Setback(reason, again=False)
        return answer

    def _wrong_key(self, response: httpx.Response) -> RemoteError:
        keyless = self._key_variable == _NO_KEY
        variable = "key_env= to a variable with" if keyless else f"{self._key_variable} to"
        return RemoteError(
            f"{self.host} refused the key (HTTP {response.status_code}): "
            f"{self._message(response)} Set {variable} a key that it accepts."
        )

    def _setback(self, response: httpx.Response) -> _Setback:
        status, delay = response.status_code, asked_delay(response.headers)
        reason = "rate limited" if status == 429 else f"server error (HTTP {status})"
        if delay is not None and delay > LONGEST_WAIT:
            self._rest(delay, f"asked for a pause of {_duration(delay)}")
            return _Setback(reason, again=False)
        # A limit is the account's, so every thread waits.
        self._pace.hold(delay if delay is not None else _FIRST_BACKOFF * (status == 429))
        return _Setback(
            reason, delay=delay, again=response.headers.get("x-should-retry") != "false"
        )

    @staticmethod
    def _backoff(state: RetryCallState) -> float:
        setback = state.outcome and state.outcome.exception()
        if isinstance(setback, _Setback) and setback.delay is not None:
            return setback.delay
        return min(_FIRST_BACKOFF * 2.0 ** (state.attempt_number - 1), _LONGEST_BACKOFF)

    def _rest(self, seconds: float, why: str) -> None:
        self._resting_until = monotonic() + seconds
        self.warn_once(
            "rest",
            f"{self.host} {why}, so scores are left missing for now. "
            "Run the same command later to fill them in.",
        )

    def _key(self) -> str:
        if self._key_variable == _NO_KEY:
            return ""
        key = os.environ.get(self._key_variable, "").strip()
        if self._needs_key and not key:
            raise RemoteError(f"{self.host} needs a key. Set {self._key_variable} to yours.")
        if not re.fullmatch(r"[!-~]*", key):
            raise RemoteError(
                f"{self._key_variable} holds spaces or characters that no key has. Copy it again."
            )
        return key

    def _signed(self) -> tuple[httpx.URL, dict[str, str]]:
        if not (key := self._key()):
            return self.url, {}
        if not self._key_named and self.host != httpx.URL(self._endpoint.home).host:
            self.warn_once(
                "key",
                f"Sending the key in {self._key_variable} to {self.host}. Add key_env={_NO_KEY} "
                "to send no key, or key_env=VARIABLE to choose which.",
            )
        if self._endpoint.key_in_query:
            return self.url.copy_add_param("key", key), {}
        return self.url, {"Authorization": f"Bearer {key}"}

    def _message(self, response: httpx.Response) -> str:
        """The server's own words, shortened, and without the key that it may have echoed."""
        try:
            said = str(response.json()["error"]["message"])
        except (ValueError, LookupError, TypeError):
            said = response.text
        if key := self._key():
            said = said.replace(key, "[key]")
        return repr(_KEY_IN_URL.sub(r"\1[key]", said)[:200]) + "."

    @cached_property
    def _client(self) -> httpx.Client:
        return httpx.Client(
            timeout=self._timeout,
            headers={"User-Agent": f"fairhearing/{__version__}"},
            limits=httpx.Limits(max_keepalive_connections=self.concurrency),
            # Comments meant for this machine must not leave it through a proxy.
            trust_env=not _LOOPBACK.fullmatch(self.url.host),
        )


def _full_url(spec: Spec, endpoint: Endpoint) -> httpx.URL:
    given = spec.options.get("url", "" if endpoint.needs_url else endpoint.home)
    try:
        url = httpx.URL(given)
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(
            f"The {spec.kind} moderator needs a url that starts with http:// or https://, as in "
            f"url=http://localhost:8080/{endpoint.path.partition('/')[0]}."
        )
    if url.userinfo or _KEY_IN_URL.search(str(url)):
        raise InputError(
            "A url is stored with the run, so it cannot hold a key or a password. "
            f"Put the key in {endpoint.key_variable}."
        )
    base, method = url.path.rstrip("/"), endpoint.path.partition("/")[2]
    if not base.endswith(f"/{method}"):
        base += f"/{method}" if base else f"/{endpoint.path}"
    return url.copy_with(path=base)


def _duration(seconds: float) -> str:
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    unit, size = next((each for each in units if seconds >= 2 * each[1]), ("second", 1))
    amount = max(round(seconds / size), 1)
    return f"{amount:,} {unit}{'s' * (amount != 1)}"
