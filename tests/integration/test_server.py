"""The plugin when the model server is slow, gone or back."""

import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from neo4j.exceptions import ClientError, Neo4jError

SLOW = "CALL noso.embed([i IN range(1, 300000) | 'a long job, text number ' + i]) YIELD index RETURN count(*)"


def running_call(db):
    for _ in range(600):
        found = db.rows(
            "SHOW TRANSACTIONS YIELD transactionId, statusDetails WHERE statusDetails =~ 'Embedding: .*'"
        )
        if found:
            return found[0]
        time.sleep(0.1)
    raise AssertionError("The call showed no progress")


def test_terminating_a_query_stops_the_servers_work(db):
    server = db.stack.server.process()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(db.rows, SLOW)
        progress = running_call(db)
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
            running_call(mini)
            mini.stack.server.process().kill()
            with pytest.raises(ClientError, match="does not answer"):
                call.result()
        with pytest.raises(ClientError, match=r"model server at 127.0.0.1:\d+ does not answer.*nosograph up"):
            mini.rows(search)
    finally:
        mini.restart_server()
    assert mini.column(search) == before
    assert mini.info()["textsEmbedded"] == "0"


def test_keeps_no_query_history_and_listens_on_loopback_only(db):
    db.rows("RETURN 'a private text'")
    assert db.rows("CALL db.stats.retrieve('QUERIES')") == []
    settings = db.rows("SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value")
    assert settings == [{"value": "false"}] * 2
    for daemon in (db.stack.neo4j, db.stack.server):
        addresses = {each.laddr.ip for each in daemon.process().net_connections() if each.status == "LISTEN"}
        assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}
