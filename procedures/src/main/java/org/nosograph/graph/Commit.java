package org.nosograph.graph;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Relationship;
import org.neo4j.graphdb.event.TransactionData;
import org.nosograph.v1.Selection;

/** What a committing transaction changes, as far as a snapshot could tell. */
final class Commit {
  private record Part(String ontology, String name) {}

  private boolean changesIdentities;
  private boolean changesChunks;
  // The ontologies that gain or lose concepts.
  private final Set<String> resized = new HashSet<>();
  private final Set<Part> properties = new HashSet<>();
  private final Set<Part> linkTypes = new HashSet<>();

  Commit(TransactionData data) {
    Set<Node> created = new HashSet<>();
    data.createdNodes().forEach(created::add);
    Set<Node> deletedConcepts = new HashSet<>();
    for (var labels : List.of(data.assignedLabels(), data.removedLabels())) {
      for (var entry : labels) {
        changesChunks |= entry.label().name().equals(Schema.CHUNK.name());
        if (!entry.label().name().equals(Schema.CONCEPT.name())) {
          continue;
        }
        if (data.isDeleted(entry.node())) {
          deletedConcepts.add(entry.node());
        } else if (created.contains(entry.node())) {
          resized.add(Snapshots.ontologyOf(entry.node()));
        } else {
          changesIdentities = true;
          return;
        }
      }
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
      } else if (deletedConcepts.contains(entry.entity())
          && entry.previouslyCommittedValue() instanceof String value) {
        switch (entry.key()) {
          case Schema.ONTOLOGY -> resized.add(value);
          case Schema.ID -> resized.add(Snapshots.prefixOf(value));
          default -> {}
        }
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

  /** A node that takes another id, ontology or label also changes the links that lead to it. */
  boolean touches(Selection selection) {
    if (changesIdentities || selection.getOfChunks()) {
      return changesIdentities || changesChunks;
    }
    String ontology = selection.getOntology();
    if (ontology.isEmpty()) {
      return !resized.isEmpty();
    }
    return resized.contains(ontology)
        || includes(properties, ontology, selection.getPropertiesList())
        || includes(linkTypes, ontology, selection.getLinkTypesList());
  }

  private static boolean includes(Set<Part> parts, String ontology, List<String> names) {
    return names.stream().anyMatch(name -> parts.contains(new Part(ontology, name)));
  }
}
