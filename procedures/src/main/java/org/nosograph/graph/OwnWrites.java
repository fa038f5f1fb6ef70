package org.nosograph.graph;

import java.util.stream.Stream;
import org.neo4j.kernel.api.txstate.TxStateHolder;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;
import org.neo4j.storageengine.api.txstate.ReadableTransactionState;
import org.nosograph.v1.Selection;

/** The writes of an open transaction, which no listener has heard of yet. */
final class OwnWrites {
  private OwnWrites() {}

  /** Grows with every write. */
  static long revision(InternalTransaction tx) {
    var holder = (TxStateHolder) tx.kernelTransaction();
    return holder.hasTxStateWithChanges() ? holder.txState().getDataRevision() : 0;
  }

  /** Writes to other things must not count, or each row of CALL ... SET would cost a scan. */
  static boolean touch(InternalTransaction tx, Selection selection) {
    if (revision(tx) == 0) {
      return false;
    }
    ReadableTransactionState state = ((TxStateHolder) tx.kernelTransaction()).txState();
    return touchNodes(tx, state, selection) || touchLinks(tx, state, selection);
  }

  private static boolean touchNodes(
      InternalTransaction tx, ReadableTransactionState state, Selection selection) {
    var tokens = tx.kernelTransaction().tokenRead();
    var label = Schema.labelOf(selection);
    // The labels of a deleted node can no longer be read.
    if (!state.nodesWithLabelChanged(tokens.nodeLabel(label.name())).isEmpty()
        || !state.addedAndRemovedNodes().getRemoved().isEmpty()) {
      return true;
    }
    int[] keys =
        Stream.concat(
                Stream.of(Schema.ID, selection.getOfChunks() ? Schema.COLLECTION : Schema.ONTOLOGY),
                selection.getPropertiesList().stream())
            .mapToInt(tokens::propertyKey)
            .toArray();
    for (var node : state.modifiedNodes()) {
      if (!node.hasPropertyChanges() || state.nodeIsAddedInThisBatch(node.getId())) {
        continue;
      }
      for (int key : keys) {
        if ((node.isPropertyAdded(key) || node.isPropertyChangedOrRemoved(key))
            && tx.newNodeEntity(node.getId()).hasLabel(label)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean touchLinks(
      InternalTransaction tx, ReadableTransactionState state, Selection selection) {
    for (String name : selection.getLinkTypesList()) {
      int type = tx.kernelTransaction().tokenRead().relationshipType(name);
      if (!state.relationshipsWithTypeChanged(type).isEmpty()) {
        return true;
      }
      if (selection.getLinkPropertiesCount() > 0) {
        for (var link : state.modifiedRelationships()) {
          if (link.getType() == type) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
