"""Prometheus metrics. Labels come from a fixed set, so no caller's text can reach them."""

from collections.abc import Collection
from time import perf_counter

import prometheus_client as prometheus
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairhearing.web.moderation.queue import Queue
from fairhearing.web.moderation.refusal import Refusal


class Metrics:
    """One server's counters."""

    def __init__(self, queue: Queue) -> None:
        registry = self._registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> prometheus.Counter:
            return prometheus.Counter(f"fairhearing_{name}", meaning, labels, registry=registry)

        self.requests = counter("requests", "Requests answered.", "route", "status")
        self.comments = counter("comments", "Comments scored.", "source", "moderator", "role")
        self.flags = counter("flags", "Comments flagged.", "source", "moderator", "role")
        self.refusals = counter("refusals", "What got no score.", "source", "reason")
        self.deliveries = counter("deliveries", "Tries to send a flag.", "forum", "outcome")
        self.outbox = prometheus.Gauge(
            "fairhearing_outbox_length",
            "Posts still to be scored, and flags that the forum has not taken.",
            ["forum"],
            registry=registry,
        )
        self.seconds = prometheus.Histogram(
            "fairhearing_request_seconds", "Time to answer.", ["route"], registry=registry
        )
        prometheus.Gauge(
            "fairhearing_queue_length", "Jobs waiting or running.", registry=registry
        ).set_function(lambda: queue.length)

    def scored(self, source: str, moderator: str, flagged: bool, *, live: bool) -> None:
        """Count a verdict, which decided if it is `live`. Flags over comments is the flag rate."""
        labels = (source, moderator, "live" if live else "shadow")
        self.comments.labels(*labels).inc()
        self.flags.labels(*labels).inc(flagged)

    def refused(self, source: str, refusal: Refusal) -> None:
        """Count something that got no score."""
        self.refusals.labels(source, refusal.reason).inc()

    def response(self) -> Response:
        """The current values."""
        body = prometheus.generate_latest(self._registry)
        return Response(body, media_type=prometheus.CONTENT_TYPE_LATEST)


class Measured:
    """Middleware that counts and times each request."""

    def __init__(self, app: ASGIApp, metrics: Metrics, paths: Collection[str]) -> None:
        self._app, self._metrics, self._paths = app, metrics, paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = scope["path"] if scope["path"] in self._paths else "other"
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.seconds.labels(route).observe(perf_counter() - started)
                if message["status"] == 413:  # Refused before any route saw it.
                    self._metrics.refusals.labels("any", "too_large").inc()
            await send(message)

        await self._app(scope, receive, send_and_count)
