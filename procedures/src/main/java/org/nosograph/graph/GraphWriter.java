package org.nosograph.graph;

import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.Entity;
import org.neo4j.graphdb.Label;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.RelationshipType;
import org.neo4j.graphdb.Transaction;
import org.nosograph.NosographException;

/** Creates concepts and links in bulk, which the core API does faster than Cypher. */
public final class GraphWriter {
  private final Transaction tx;
  private final Map<Object, Node> concepts = new HashMap<>();

  public GraphWriter(Transaction tx) {
    this.tx = tx;
  }

  /** Each row is [label or null, properties]. */
  public void createConcepts(List<List<?>> rows) {
    Schema.requireUniqueConcepts(tx);
    for (List<?> row : rows) {
      Node node =
          row.get(0) instanceof String label
              ? tx.createNode(Schema.CONCEPT, Label.label(label))
              : tx.createNode(Schema.CONCEPT);
      var properties = (Map<?, ?>) row.get(1);
      set(node, properties);
      concepts.put(properties.get(Schema.ID), node);
    }
  }

  /** Each row is [start id, type, end id, properties]. */
  public void createLinks(List<List<?>> rows) {
    Schema.requireUniqueConcepts(tx);
    for (List<?> row : rows) {
      var type = RelationshipType.withName((String) row.get(1));
      var link = concept(row.get(0)).createRelationshipTo(concept(row.get(2)), type);
      set(link, (Map<?, ?>) row.get(3));
    }
  }

  private Node concept(Object id) {
    Node node = concepts.computeIfAbsent(id, key -> tx.findNode(Schema.CONCEPT, Schema.ID, key));
    if (node == null) {
      throw new NosographException("Concept " + id + " was deleted during the call. Try again.");
    }
    return node;
  }

  private static void set(Entity entity, Map<?, ?> properties) {
    properties.forEach(
        (key, value) -> {
          if (value != null) {
            entity.setProperty((String) key, value instanceof List<?> list ? array(list) : value);
          }
        });
  }

  private static Object[] array(List<?> list) {
    Class<?> type = list.isEmpty() ? String.class : list.get(0).getClass();
    return list.toArray((Object[]) Array.newInstance(type, 0));
  }
}
