package org.nosograph.graph;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.neo4j.graphdb.event.TransactionData;
import org.nosograph.v1.Selection;

/** What a committing transaction changes, as far as a snapshot could tell. */
final class Commit {
  private boolean changesConcepts;
  private boolean changesChunks;
  private final Set<String> conceptProperties = new HashSet<>();
  private final Set<String> linkTypes = new HashSet<>();

  Commit(TransactionData data) {
    for (var labels : List.of(data.assignedLabels(), data.removedLabels())) {
      for (var entry : labels) {
        if (entry.label().name().equals(Schema.CONCEPT.name())) {
          changesConcepts = true;
          return;
        }
        changesChunks |= entry.label().name().equals(Schema.CHUNK.name());
      }
    }
    for (var properties : List.of(data.assignedNodeProperties(), data.removedNodeProperties())) {
      for (var entry : properties) {
        if (data.isDeleted(entry.entity())) {
          continue;
        }
        if (!conceptProperties.contains(entry.key()) && entry.entity().hasLabel(Schema.CONCEPT)) {
          conceptProperties.add(entry.key());
        }
        changesChunks = changesChunks || entry.entity().hasLabel(Schema.CHUNK);
      }
    }
    data.createdRelationships().forEach(link -> linkTypes.add(link.getType().name()));
    data.deletedRelationships().forEach(link -> linkTypes.add(link.getType().name()));
    for (var properties :
        List.of(data.assignedRelationshipProperties(), data.removedRelationshipProperties())) {
      properties.forEach(entry -> linkTypes.add(entry.entity().getType().name()));
    }
  }

  boolean touches(Selection selection) {
    return changesConcepts
        || (changesChunks && selection.getOfChunks())
        || propertiesReadBy(selection).anyMatch(conceptProperties::contains)
        || selection.getLinkTypesList().stream().anyMatch(linkTypes::contains);
  }

  static Stream<String> propertiesReadBy(Selection selection) {
    return Stream.concat(
        Stream.of(Schema.ID, selection.getOfChunks() ? Schema.COLLECTION : Schema.ONTOLOGY),
        selection.getPropertiesList().stream());
  }
}
