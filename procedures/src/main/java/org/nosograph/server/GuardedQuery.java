package org.nosograph.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.UnsafeByteOperations;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.neo4j.graphdb.Entity;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.graphdb.QueryExecutionException;
import org.neo4j.graphdb.QueryExecutionType.QueryType;
import org.neo4j.graphdb.Relationship;
import org.neo4j.kernel.api.exceptions.Status;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;
import org.nosograph.NosographException;
import org.nosograph.v1.Answer;
import org.nosograph.v1.RunGuardedQuery;

/** Runs a language model's query: read-only, and within limits on rows and time. */
final class GuardedQuery {
  private static final int MAX_LIST_ITEMS = 1000;

  private GuardedQuery() {}

  static Answer answer(
      GraphDatabaseService database, InternalTransaction tx, RunGuardedQuery query) {
    Map<String, ?> outcome =
        QueryRules.refusal(query.getCypher())
            .or(() -> plannersRefusal(database, query.getCypher()))
            .<Map<String, ?>>map(refusal -> Map.of("refusal", refusal))
            .orElseGet(() -> run(tx, query));
    return Answer.newBuilder()
        .setContent(UnsafeByteOperations.unsafeWrap(Json.write(outcome)))
        .build();
  }

  /** In a transaction of its own, since a syntax error would roll the caller's back. */
  private static Optional<String> plannersRefusal(GraphDatabaseService database, String cypher) {
    try (var scratch = database.beginTx();
        var plan = scratch.execute("EXPLAIN " + cypher)) {
      if (plan.getQueryExecutionType().queryType() != QueryType.READ_ONLY) {
        return Optional.of("It may only read.");
      }
      // A name that the graph lacks would give no rows, which reads as an answer.
      for (var notice : plan.getNotifications()) {
        if (notice.getCode().contains(".Unknown")) {
          return Optional.of(notice.getDescription());
        }
      }
      return Optional.empty();
    } catch (QueryExecutionException invalid) {
      return Optional.of(invalid.getMessage());
    }
  }

  private static Map<String, ?> run(InternalTransaction tx, RunGuardedQuery query) {
    // Neo4j can stop a query only by ending its transaction.
    var alarm = new CompletableFuture<Void>();
    alarm.thenRun(() -> tx.terminate(Status.Transaction.TransactionTimedOut));
    alarm.completeOnTimeout(null, query.getMaxMillis(), MILLISECONDS);
    try (var result = tx.execute(query.getCypher())) {
      List<Object> rows = new ArrayList<>();
      while (rows.size() < query.getMaxRows() && result.hasNext()) {
        var values = result.next();
        var row = new LinkedHashMap<>();
        result.columns().forEach(column -> row.put(column, plain(values.get(column))));
        rows.add(row);
      }
      return Map.of("rows", rows, "more", result.hasNext());
    } catch (RuntimeException failure) {
      // Neo4j's message may quote the query, and so the question.
      throw new NosographException(
          alarm.isDone()
              ? "The generated query ran past its time limit. Ask a narrower question."
              : "The generated query failed as it ran. Word the question another way.");
    } finally {
      alarm.cancel(false);
    }
  }

  /** A node becomes its properties, a relationship those and its type, and a path a list. */
  private static Object plain(Object value) {
    if (value instanceof Entity entity) {
      var properties = new LinkedHashMap<>(entity.getAllProperties());
      if (entity instanceof Relationship link) {
        properties.put("type", link.getType().name());
      }
      return plain(properties);
    }
    if (value instanceof Map<?, ?> map) {
      var copy = new LinkedHashMap<>();
      map.forEach((key, each) -> copy.put(key, plain(each)));
      return copy;
    }
    if (value instanceof Iterable<?> items) {
      var copy = new ArrayList<>();
      for (var each = items.iterator(); each.hasNext() && copy.size() <= MAX_LIST_ITEMS; ) {
        copy.add(copy.size() < MAX_LIST_ITEMS ? plain(each.next()) : "and more");
      }
      return copy;
    }
    return value instanceof Double number && !Double.isFinite(number) ? number.toString() : value;
  }
}
