package org.nosograph.graph;

import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.collections.api.map.primitive.IntObjectMap;
import org.eclipse.collections.impl.map.mutable.primitive.IntObjectHashMap;
import org.eclipse.collections.impl.set.mutable.primitive.IntHashSet;
import org.neo4j.exceptions.KernelException;
import org.neo4j.graphdb.Node;
import org.neo4j.kernel.api.KernelTransaction;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;
import org.neo4j.values.storable.Value;
import org.neo4j.values.storable.Values;
import org.nosograph.NosographException;

/** Creates concepts and links in bulk. Only the kernel's API sets all properties in one step. */
public final class GraphWriter {
  private final InternalTransaction tx;
  private final Map<Object, Long> concepts = new HashMap<>();

  public GraphWriter(InternalTransaction tx) {
    this.tx = tx;
  }

  /** Each row is [label or null, properties]. */
  public void createConcepts(List<List<?>> rows) throws KernelException {
    Schema.requireUniqueConcepts(tx);
    KernelTransaction kernel = tx.kernelTransaction();
    int concept = kernel.tokenWrite().labelGetOrCreateForName(Schema.CONCEPT.name());
    var none = new IntHashSet();
    for (List<?> row : rows) {
      long node =
          kernel
              .dataWrite()
              .nodeCreateWithLabels(
                  row.get(0) instanceof String label
                      ? new int[] {concept, kernel.tokenWrite().labelGetOrCreateForName(label)}
                      : new int[] {concept});
      var properties = (Map<?, ?>) row.get(1);
      kernel.dataWrite().nodeApplyChanges(node, none, none, values(properties));
      concepts.put(properties.get(Schema.ID), node);
    }
  }

  /** Each row is [start id, type, end id, properties]. */
  public void createLinks(List<List<?>> rows) throws KernelException {
    Schema.requireUniqueConcepts(tx);
    KernelTransaction kernel = tx.kernelTransaction();
    for (List<?> row : rows) {
      int type = kernel.tokenWrite().relationshipTypeGetOrCreateForName((String) row.get(1));
      long link =
          kernel.dataWrite().relationshipCreate(concept(row.get(0)), type, concept(row.get(2)));
      kernel.dataWrite().relationshipApplyChanges(link, values((Map<?, ?>) row.get(3)));
    }
  }

  @SuppressWarnings("removal")
  private long concept(Object id) {
    return concepts.computeIfAbsent(
        id,
        key -> {
          Node node = tx.findNode(Schema.CONCEPT, Schema.ID, key);
          if (node == null) {
            throw new NosographException(
                "Concept " + id + " was deleted during the call. Try again.");
          }
          return node.getId();
        });
  }

  private IntObjectMap<Value> values(Map<?, ?> properties) throws KernelException {
    var values = new IntObjectHashMap<Value>(properties.size());
    for (var property : properties.entrySet()) {
      Object value = property.getValue();
      if (value != null) {
        int key =
            tx.kernelTransaction()
                .tokenWrite()
                .propertyKeyGetOrCreateForName((String) property.getKey());
        values.put(key, Values.of(value instanceof List<?> list ? array(list) : value));
      }
    }
    return values;
  }

  private static Object[] array(List<?> list) {
    Class<?> type = list.isEmpty() ? String.class : list.get(0).getClass();
    return list.toArray((Object[]) Array.newInstance(type, 0));
  }
}
