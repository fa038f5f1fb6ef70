"""The plugin when the model server is slow, gone or back."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest
from neo4j.exceptions import ClientError, Neo4jError

from nosograph.v1.call_pb2 import Call, FromPlugin

SLOW = "CALL noso.embed([i IN range(1, 300000) | 'a long job, text number ' + i]) YIELD index RETURN count(*)"


def test_terminating_a_query_stops_the_servers_work(db):
    server = db.stack.server.process()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(db.rows, SLOW)
        progress = db.await_progress("Embedding: ", call)
        assert progress["statusDetails"].endswith("/300000")
        db.rows("TERMINATE TRANSACTION $id", id=progress["transactionId"])
        with pytest.raises(Neo4jError, match="terminated"):
            call.result()
    time.sleep(2)
    assert psutil.Process(server.pid).cpu_percent(interval=1) < 20


def test_a_server_that_dies_gives_a_clear_error_and_comes_back(mini):
    search = "CALL noso.search('fever', {ontology: 'HP', topK: 1}) YIELD id RETURN id"
    before = mini.column(search)
    try:
        with ThreadPoolExecutor(1) as pool:
            call = pool.submit(mini.rows, SLOW)
            mini.await_progress("Embedding: ", call)
            mini.stack.server.process().kill()
            with pytest.raises(
                ClientError, match=r"model server at 127.0.0.1:\d+ does not answer.*nosograph up"
            ):
                call.result()
    finally:
        mini.restart_server()
    assert mini.column(search) == before
    assert mini.info()["textsEmbedded"] == "0"


def test_logs_a_refused_call_as_json_without_its_arguments(db):
    with pytest.raises(ClientError):
        db.rows("CALL noso.search('fever', {ontology: 'ABSENT'})")
    line = json.loads((db.home.logs / "model-server.log").read_text().splitlines()[-1])
    assert line.keys() == {"time", "level", "message", "rpc", "user", "outcome", "seconds"}
    assert (line["rpc"], line["user"], line["outcome"]) == ("OntologyService/Search", "neo4j", "refused")


def test_keeps_no_query_history_and_listens_on_loopback_only(db):
    db.rows("RETURN 'a private text'")
    assert db.rows("CALL db.stats.retrieve('QUERIES')") == []
    settings = db.rows("SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value")
    assert settings == [{"value": "false"}] * 2
    for daemon in (db.stack.neo4j, db.stack.server):
        addresses = {each.laddr.ip for each in daemon.process().net_connections() if each.status == "LISTEN"}
        assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}


def test_the_model_server_answers_only_to_its_token_and_version(db):
    file = db.home.token_file
    token = file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600
    with grpc.insecure_channel(db.stack.status()["server"], [("grpc.enable_http_proxy", 0)]) as channel:
        info = channel.stream_stream("/nosograph.v1.InfoService/Info", FromPlugin.SerializeToString)
        call = FromPlugin(call=Call(arguments=b'{"config": {}}', plugin_version=db.info()["pluginVersion"]))
        signed = [("authorization", f"Bearer {token.strip()}")]
        assert b"serverVersion" in next(info(iter([call]), metadata=signed))
        with pytest.raises(grpc.RpcError, match=r"plugin is version 0\.0\.1 and the model server"):
            next(info(iter([FromPlugin(call=Call(plugin_version="0.0.1"))]), metadata=signed))
        with pytest.raises(grpc.RpcError) as refusal:
            next(info(iter([call])))
        assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
    try:
        file.write_text("another token, of the same use")
        with pytest.raises(ClientError, match="refuses the token"):
            db.info()
        file.unlink()
        with pytest.raises(ClientError, match=r"cannot read the token.*dbms\.nosograph\.token_file"):
            db.info()
    finally:
        file.touch(mode=0o600)
        file.write_text(token)
