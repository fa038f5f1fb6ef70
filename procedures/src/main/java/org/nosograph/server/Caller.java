package org.nosograph.server;

import io.grpc.MethodDescriptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;
import org.nosograph.graph.Fingerprints;
import org.nosograph.v1.FromPlugin;
import org.nosograph.v1.FromServer;

/** What a procedure needs to reach the model server on behalf of one user and transaction. */
public record Caller(
    ModelServer server,
    ImportFolder imports,
    Fingerprints fingerprints,
    GraphDatabaseService database,
    InternalTransaction tx,
    String user) {

  /** Rows as the query asks for them. Arguments alternate between name and value. */
  public <T> Stream<T> stream(
      MethodDescriptor<FromPlugin, FromServer> method, Class<T> row, Object... arguments) {
    return rows(method, row, true, arguments);
  }

  private <T> Stream<T> rows(
      MethodDescriptor<FromPlugin, FromServer> method,
      Class<T> row,
      boolean repeatable,
      Object[] arguments) {
    Map<Object, Object> named = new HashMap<>();
    for (int i = 0; i < arguments.length; i += 2) {
      named.put(arguments[i], arguments[i + 1]);
    }
    var conversation = new Conversation(this, method, named, repeatable);
    return Stream.generate(() -> conversation.nextRows(row))
        .takeWhile(Objects::nonNull)
        .flatMap(List::stream)
        .onClose(conversation::close);
  }

  /** The same, run to its end first, so that a LIMIT cannot cut a write short. */
  public <T> Stream<T> write(
      MethodDescriptor<FromPlugin, FromServer> method, Class<T> row, Object... arguments) {
    try (Stream<T> rows = rows(method, row, false, arguments)) {
      return rows.toList().stream();
    }
  }
}
