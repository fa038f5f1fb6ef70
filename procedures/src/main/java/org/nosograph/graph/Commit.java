package org.nosograph.graph;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Relationship;
import org.neo4j.graphdb.event.LabelEntry;
import org.neo4j.graphdb.event.TransactionData;
import org.nosograph.v1.Selection;

/** What a committing transaction changes, as far as a snapshot could tell. */
final class Commit {
  private record Part(String ontology, String name) {}

  private boolean changesIdentities;
  private boolean changesChunks;
  private final Set<String> grownOntologies = new HashSet<>();
  private final Set<Part> properties = new HashSet<>();
  private final Set<Part> linkTypes = new HashSet<>();

  Commit(TransactionData data) {
    Set<Node> created = new HashSet<>();
    data.createdNodes().forEach(created::add);
    data.assignedLabels().forEach(entry -> label(entry, created.contains(entry.node())));
    data.removedLabels().forEach(entry -> label(entry, false));
    if (changesIdentities) {
      return;
    }
    for (var entry : data.assignedNodeProperties()) {
      if (!created.contains(entry.entity())
          && !Objects.deepEquals(entry.previouslyCommittedValue(), entry.value())) {
        property(entry.entity(), entry.key());
      }
    }
    for (var entry : data.removedNodeProperties()) {
      if (!data.isDeleted(entry.entity())) {
        property(entry.entity(), entry.key());
      }
    }
    Set<Relationship> links = new HashSet<>();
    data.createdRelationships().forEach(links::add);
    data.deletedRelationships().forEach(links::add);
    for (var entries :
        List.of(data.assignedRelationshipProperties(), data.removedRelationshipProperties())) {
      entries.forEach(entry -> links.add(entry.entity()));
    }
    for (var link : links) {
      Node start = link.getStartNode();
      if (!created.contains(start) && !data.isDeleted(start)) {
        change(linkTypes, start, link.getType().name());
      }
    }
  }

  private void label(LabelEntry entry, boolean ofNewNode) {
    String label = entry.label().name();
    changesChunks |= label.equals(Schema.CHUNK.name());
    if (label.equals(Schema.CONCEPT.name())) {
      if (ofNewNode) {
        grownOntologies.add(Snapshots.ontologyOf(entry.node()));
      } else {
        changesIdentities = true;
      }
    }
  }

  private void property(Node node, String key) {
    changesIdentities |=
        (key.equals(Schema.ID) || key.equals(Schema.ONTOLOGY)) && node.hasLabel(Schema.CONCEPT);
    change(properties, node, key);
  }

  private void change(Set<Part> parts, Node node, String name) {
    if (node.hasLabel(Schema.CONCEPT)) {
      parts.add(new Part(Snapshots.ontologyOf(node), name));
    }
    changesChunks = changesChunks || node.hasLabel(Schema.CHUNK);
  }

  /** A concept that goes, moves or takes another id also changes the links that lead to it. */
  boolean touches(Selection selection) {
    if (changesIdentities || selection.getOfChunks()) {
      return changesIdentities || changesChunks;
    }
    String ontology = selection.getOntology();
    if (ontology.isEmpty()) {
      return !grownOntologies.isEmpty();
    }
    return grownOntologies.contains(ontology)
        || includes(properties, ontology, selection.getPropertiesList())
        || includes(linkTypes, ontology, selection.getLinkTypesList());
  }

  private static boolean includes(Set<Part> parts, String ontology, List<String> names) {
    return names.stream().anyMatch(name -> parts.contains(new Part(ontology, name)));
  }
}
