#!/bin/sh
# Serves with TLS on the address $1. Neo4j finds the certificate and the token in the folder $LINK.
set -eu
umask 077
if [ ! -f "$LINK/server.crt" ] || [ ! -f "$NOSOGRAPH_HOME/server.key" ]; then
  openssl req -x509 -newkey rsa:3072 -noenc -days 3650 -subj /CN=model-server \
    -addext subjectAltName=DNS:model-server,DNS:localhost \
    -keyout "$NOSOGRAPH_HOME/server.key" -out "$LINK/server.crt" 2>/dev/null
fi
[ -s "$NOSOGRAPH_HOME/token" ] || openssl rand -hex 32 >"$NOSOGRAPH_HOME/token"
cp "$NOSOGRAPH_HOME/token" "$LINK/token"
exec nosograph serve --host "$1" --tls-certificate "$LINK/server.crt" --tls-key "$NOSOGRAPH_HOME/server.key"
