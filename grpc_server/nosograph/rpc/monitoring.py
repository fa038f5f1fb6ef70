"""Metrics and the log. Neither holds a call's arguments or rows."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import orjson
from prometheus_client import Counter, Gauge, Histogram, start_http_server

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.rpc.listener import Listener

log = logging.getLogger("nosograph")

# Quicker calls are only counted, or a busy server's log would fill the disk.
LOGGED_FROM_SECONDS = 1

CALLS = Counter("nosograph_calls", "Calls that have ended.", ["rpc", "outcome"])
RUNNING = Gauge("nosograph_calls_running", "Calls in progress.")
SECONDS = Histogram(
    "nosograph_call_seconds", "How long calls take.", ["rpc"], buckets=[0.01, 0.03, 0.1, 0.3, 1, 10, 60, 600]
)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "message": record.getMessage(),
        }
        return orjson.dumps(line | getattr(record, "fields", {})).decode()


def start_log() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)


def serve_metrics(listener: Listener, port: int) -> None:
    certificate, key = (str(file) if file else None for file in (listener.certificate, listener.key))
    start_http_server(port, listener.host, certfile=certificate, keyfile=key)


@contextmanager
def observed(rpc: str, user: str) -> Iterator[None]:
    started, outcome = time.perf_counter(), "failed"
    try:
        with RUNNING.track_inprogress():
            yield
        outcome = "done"
    except NosographError:
        outcome = "refused"
        raise
    except progress.Cancelled:
        outcome = "cancelled"
        raise
    finally:
        seconds = time.perf_counter() - started
        CALLS.labels(rpc, outcome).inc()
        SECONDS.labels(rpc).observe(seconds)
        if outcome in ("refused", "failed") or seconds >= LOGGED_FROM_SECONDS:
            fields = {"rpc": rpc, "user": user, "outcome": outcome, "seconds": round(seconds, 3)}
            log.info("Call ended", extra={"fields": fields})
