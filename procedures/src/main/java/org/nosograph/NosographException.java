package org.nosograph;

import org.neo4j.kernel.api.exceptions.Status;

/** A failure that the user reads as it is. It has no cause, which Neo4j would show instead. */
public final class NosographException extends RuntimeException implements Status.HasStatus {
  public NosographException(String message) {
    super(message, null, false, false);
  }

  @Override
  public Status status() {
    return Status.Procedure.ProcedureCallFailed;
  }
}
