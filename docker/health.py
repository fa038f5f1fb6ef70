"""Fails unless the model server that serve.sh started answers its health check."""

import os
from pathlib import Path

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

trusted = grpc.ssl_channel_credentials(Path(os.environ["LINK"], "server.crt").read_bytes())
address = f"localhost:{os.environ.get('NOSOGRAPH_SERVER_PORT', 7690)}"
with grpc.secure_channel(address, trusted, [("grpc.enable_http_proxy", 0)]) as channel:
    health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=5)
