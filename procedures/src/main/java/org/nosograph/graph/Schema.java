package org.nosograph.graph;

import java.util.List;
import java.util.function.Supplier;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.graphdb.Label;
import org.neo4j.graphdb.Transaction;
import org.neo4j.graphdb.schema.ConstraintType;
import org.neo4j.logging.Log;
import org.nosograph.NosographException;
import org.nosograph.v1.Selection;

/** The constraints, and the few names of the graph model that the plugin knows. */
public final class Schema {
  public static final Label CONCEPT = Label.label("Concept");
  static final Label CHUNK = Label.label("Chunk");
  public static final String ID = "id";
  static final String ONTOLOGY = "ontology";
  static final String COLLECTION = "collection";

  private static final long START_MILLIS = 600_000;
  private static final String UNIQUE_CONCEPTS = unique("Concept", ID);
  private static final List<String> CONSTRAINTS =
      List.of(
          unique("Ontology", "name"),
          unique("MappingRun", ID),
          unique("Model", "name"),
          unique("Source", "name"),
          unique("DocumentCollection", "name"),
          UNIQUE_CONCEPTS);

  private Schema() {}

  static Label labelOf(Selection selection) {
    return selection.getOfChunks() ? CHUNK : CONCEPT;
  }

  private static String unique(String label, String property) {
    return "CREATE CONSTRAINT noso%s IF NOT EXISTS FOR (n:%s) REQUIRE n.%s IS UNIQUE"
        .formatted(label, label, property);
  }

  /** A starting database takes no transactions until its listeners have returned. */
  public static void createInBackground(Supplier<GraphDatabaseService> starting, Log log) {
    Runnable create =
        () -> {
          try {
            GraphDatabaseService database = starting.get();
            database.isAvailable(START_MILLIS);
            CONSTRAINTS.forEach(database::executeTransactionally);
          } catch (RuntimeException error) {
            log.warn("Nosograph could not create its constraints: %s", error.getMessage());
          }
        };
    var thread = new Thread(create, "nosograph-schema");
    thread.setDaemon(true);
    thread.start();
  }

  static void requireUniqueConcepts(Transaction tx) {
    for (var constraint : tx.schema().getConstraints(CONCEPT)) {
      boolean unique =
          constraint.isConstraintType(ConstraintType.UNIQUENESS)
              || constraint.isConstraintType(ConstraintType.NODE_KEY);
      if (unique && constraint.getPropertyKeys().iterator().next().equals(ID)) {
        return;
      }
    }
    throw new NosographException("Concept ids have no constraint. Run: " + UNIQUE_CONCEPTS);
  }
}
