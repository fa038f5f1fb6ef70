package org.nosograph.virtual;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.Entity;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Path;
import org.neo4j.graphdb.Relationship;
import org.neo4j.graphdb.Transaction;
import org.nosograph.NosographException;
import org.nosograph.graph.Schema;

/** One virtual relationship between virtual or stored nodes, or one node alone. */
public record VirtualPath(Node startNode, Relationship lastRelationship, Node endNode)
    implements Path {

  /** The id of a stored concept, the element id of any stored node, or else a virtual node. */
  record End(String concept, String stored, long id, String label, Map<String, Object> properties) {
    Node toNode(Transaction tx) {
      if (stored != null) {
        return tx.getNodeByElementId(stored);
      }
      if (concept == null) {
        return VirtualEntity.node(id, label, properties);
      }
      Node found = tx.findNode(Schema.CONCEPT, Schema.ID, concept);
      if (found == null) {
        throw new NosographException("A concept was deleted during the call. Try again.");
      }
      return found;
    }
  }

  /** A path as the model server describes it. */
  public record Drawing(End start, End end, long id, String type, Map<String, Object> properties) {
    public Path toPath(Transaction tx) {
      Node first = start.toNode(tx);
      if (end == null) {
        return new VirtualPath(first, null, first);
      }
      Node last = end.toNode(tx);
      return new VirtualPath(
          first, VirtualEntity.relationship(id, first, type, last, properties), last);
    }
  }

  @Override
  public int length() {
    return lastRelationship == null ? 0 : 1;
  }

  @Override
  public Iterable<Relationship> relationships() {
    return length() == 0 ? List.of() : List.of(lastRelationship);
  }

  @Override
  public Iterable<Relationship> reverseRelationships() {
    return relationships();
  }

  @Override
  public Iterable<Node> nodes() {
    return length() == 0 ? List.of(startNode) : List.of(startNode, endNode);
  }

  @Override
  public Iterable<Node> reverseNodes() {
    return length() == 0 ? List.of(startNode) : List.of(endNode, startNode);
  }

  @Override
  public Iterator<Entity> iterator() {
    List<Entity> all =
        length() == 0 ? List.of(startNode) : List.of(startNode, lastRelationship, endNode);
    return all.iterator();
  }
}
