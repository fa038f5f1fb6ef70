package org.nosograph.graph;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.neo4j.graphdb.Direction;
import org.neo4j.graphdb.Entity;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Relationship;
import org.neo4j.graphdb.RelationshipType;
import org.neo4j.graphdb.Transaction;
import org.nosograph.v1.Selection;

/** Reads a selection of the graph, in an order that depends on its content alone. */
public final class Snapshots {
  private static final Comparator<Object[]> BY_ID = Comparator.comparing(row -> (String) row[0]);
  private static final Comparator<Object[]> BY_ENDS =
      BY_ID.thenComparing(row -> (String) row[1]).thenComparing(row -> (String) row[2]);

  private Snapshots() {}

  public static Object read(Transaction tx, Selection selection) {
    return selection.getOntology().isEmpty() ? census(tx) : ontology(tx, selection);
  }

  private static Map<String, Long> census(Transaction tx) {
    Map<String, Long> counts = new TreeMap<>();
    try (var nodes = tx.findNodes(Schema.CONCEPT)) {
      nodes.forEachRemaining(node -> counts.merge(ontologyOf(node), 1L, Long::sum));
    }
    counts.remove("");
    return counts;
  }

  private static Object ontology(Transaction tx, Selection selection) {
    String[] properties = selection.getPropertiesList().toArray(String[]::new);
    String[] linkProperties = selection.getLinkPropertiesList().toArray(String[]::new);
    RelationshipType[] types =
        selection.getLinkTypesList().stream()
            .map(RelationshipType::withName)
            .toArray(RelationshipType[]::new);
    List<Object[]> concepts = new ArrayList<>();
    List<Object[]> links = new ArrayList<>();
    var label = Schema.labelOf(selection);
    try (var nodes = tx.findNodes(label)) {
      while (nodes.hasNext()) {
        Node node = nodes.next();
        Object group =
            selection.getOfChunks() ? node.getProperty(Schema.COLLECTION, "") : ontologyOf(node);
        if (!group.equals(selection.getOntology())
            || !(node.getProperty(Schema.ID, null) instanceof String id)) {
          continue;
        }
        concepts.add(row(node, properties, id));
        if (types.length == 0) {
          continue;
        }
        for (Relationship link : node.getRelationships(Direction.OUTGOING, types)) {
          Node end = link.getEndNode();
          if ((end.hasLabel(Schema.CONCEPT) || end.hasLabel(label))
              && end.getProperty(Schema.ID, null) instanceof String to) {
            links.add(row(link, linkProperties, id, link.getType().name(), to));
          }
        }
      }
    }
    concepts.sort(BY_ID);
    links.sort(BY_ENDS);
    return new TreeMap<>(Map.of("concepts", concepts, "links", links));
  }

  /** Concepts made in plain Cypher may name their ontology by their id alone. */
  static String ontologyOf(Node node) {
    if (node.getProperty(Schema.ONTOLOGY, null) instanceof String ontology) {
      return ontology;
    }
    return node.getProperty(Schema.ID, null) instanceof String id ? prefixOf(id) : "";
  }

  static String prefixOf(String id) {
    return id.substring(0, Math.max(0, id.indexOf(':')));
  }

  private static Object[] row(Entity entity, String[] properties, String... head) {
    Object[] row = new Object[head.length + properties.length];
    System.arraycopy(head, 0, row, 0, head.length);
    if (properties.length > 0) {
      Map<String, Object> values = entity.getProperties(properties);
      for (int i = 0; i < properties.length; i++) {
        row[head.length + i] = values.get(properties[i]);
      }
    }
    return row;
  }
}
