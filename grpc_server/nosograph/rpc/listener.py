"""Where the server listens."""

import socket
import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

import grpc

from nosograph.errors import NosographError


@dataclass(frozen=True)
class Listener:
    host: str
    port: int
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        if bool(self.certificate) != bool(self.key):
            raise NosographError("TLS needs both --tls-certificate and --tls-key.")
        if self.certificate:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
                    self.certificate, self.key, password=""
                )
            except OSError:
                raise NosographError(
                    f"{self.certificate} and {self.key} should be a certificate and its key, as readable "
                    "PEM files without a password."
                ) from None
        elif not self._is_loopback():
            raise NosographError(
                f"Other machines can reach {self.host}, so TLS is required. Give --tls-certificate and --tls-key."
            )

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def _is_loopback(self) -> bool:
        try:
            return all(
                ip_address(each[4][0]).is_loopback for each in socket.getaddrinfo(self.host, self.port)
            )
        except socket.gaierror:
            raise NosographError(f"'{self.host}' is no address of this machine. Correct --host.") from None

    def bind(self, server: grpc.Server) -> None:
        try:
            if self.certificate and self.key:
                pair = (self.key.read_bytes(), self.certificate.read_bytes())
                server.add_secure_port(self.address, grpc.ssl_server_credentials([pair]))
            else:
                server.add_insecure_port(self.address)
        except RuntimeError:
            raise NosographError(f"Cannot listen on {self.address}. Correct --host or the port.") from None
