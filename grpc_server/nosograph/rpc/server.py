"""The gRPC server."""

import errno
import gc
import hmac
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version

import grpc
import orjson
from grpc_health.v1 import health, health_pb2_grpc

from nosograph import progress
from nosograph.context import Context, Resources
from nosograph.errors import NosographError
from nosograph.rpc.conversation import Conversation
from nosograph.rpc.listener import Listener
from nosograph.rpc.monitoring import CALLS, log, observed, serve_metrics, start_log
from nosograph.rpc.services import SERVICES, Procedure
from nosograph.secret_files import secret_in
from nosograph.settings import Settings
from nosograph.stack.home import Home
from nosograph.v1.call_pb2 import Call, FromPlugin, FromServer

VERSION = version("nosograph")
MAX_CALLS = 128
MAX_ERROR_LENGTH = 4000
OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    # Else a second server would share the port in silence.
    ("grpc.so_reuseport", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
]


class Dispatcher:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._bearer = b"Bearer " + secret_in(Home(resources.settings.home).token_file)
        # Work has a thread of its own, so that it can stop anywhere to ask the plugin.
        self._workers = ThreadPoolExecutor(2 * MAX_CALLS, thread_name_prefix="call")

    def handle(
        self, name: str, procedure: Procedure, incoming: Iterator[FromPlugin], rpc: grpc.ServicerContext
    ) -> Iterator[FromServer]:
        offered = dict(rpc.invocation_metadata()).get("authorization", "")
        if not hmac.compare_digest(str(offered).encode(), self._bearer):
            CALLS.labels(name, "unauthenticated").inc()
            rpc.abort(grpc.StatusCode.UNAUTHENTICATED, "The token is missing or wrong.")
        call = next(incoming).call
        conversation = Conversation(incoming, call, self._resources.snapshots)
        # Called on cancellation, on the deadline and at the end.
        if not rpc.add_callback(conversation.ended.set):
            return
        self._workers.submit(self._work, name, procedure, call, conversation)
        while not conversation.ended.is_set():
            try:
                message = conversation.outgoing.get(timeout=0.2)
            except queue.Empty:
                continue
            if message is None:
                return
            if isinstance(message, BaseException):
                rpc.abort(*_status(message))
            else:
                yield message

    def _work(self, name: str, procedure: Procedure, call: Call, conversation: Conversation) -> None:
        context = Context(conversation, self._resources, call.user, call.plugin_version)
        watching = progress.watcher.set(conversation)
        with suppress(progress.Cancelled):
            try:
                with observed(name, call.user):
                    _require_same_version(call.plugin_version)
                    conversation.send_rows(procedure(context, **orjson.loads(call.arguments)))
                conversation.send(None)
            except BaseException as error:
                # This also covers a panic in a library's Rust code, which is no Exception.
                conversation.send(error)
        progress.watcher.reset(watching)


def _require_same_version(plugin_version: str) -> None:
    if plugin_version != VERSION:
        raise NosographError(
            f"The plugin is version {plugin_version} and the model server {VERSION}. Run `nosograph down` and "
            "`nosograph up`, or for a Neo4j of your own `nosograph plugin install`, and restart both."
        )


def _status(error: BaseException) -> tuple[grpc.StatusCode, str]:
    if isinstance(error, NosographError):
        return grpc.StatusCode.INVALID_ARGUMENT, str(error)[:MAX_ERROR_LENGTH]
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return grpc.StatusCode.INTERNAL, "The model server's disk is full. Make room in NOSOGRAPH_HOME."
    # The message of an unforeseen error may quote a patient's data, so only its kind and place are kept.
    kind = type(error).__name__
    log.error(kind, extra={"fields": {"place": traceback.format_tb(error.__traceback__)}})
    return grpc.StatusCode.INTERNAL, f"The model server failed with {kind}. Its log has the place."


def serve(settings: Settings, listener: Listener) -> None:
    """Serves until it is told to stop."""
    start_log()
    # Ontologies are millions of small objects without cycles, which the default scans again and again.
    gc.set_threshold(200_000, 50, 100)
    # A search needs the GIL dozens of times, and by default waits 5 ms for each while a mapping runs.
    sys.setswitchinterval(0.0003)
    resources = Resources(settings)
    dispatcher = Dispatcher(resources)
    server = grpc.server(ThreadPoolExecutor(MAX_CALLS), options=OPTIONS, maximum_concurrent_rpcs=MAX_CALLS)
    for service, procedures in SERVICES.items():
        handlers = {
            method.name: grpc.stream_stream_rpc_method_handler(
                partial(dispatcher.handle, f"{service.name}/{method.name}", procedures[method.name]),
                FromPlugin.FromString,
                FromServer.SerializeToString,
            )
            for method in service.methods
        }
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    resources.encoder()
    listener.bind(server)
    if settings.metrics_port:
        serve_metrics(listener, settings.metrics_port)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    server.start()
    log.info("Serving on %s", listener.address)
    stopping.wait()
    server.stop(grace=1).wait()
