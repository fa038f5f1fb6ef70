package org.nosograph.procedures;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.neo4j.procedure.Sensitive;
import org.nosograph.server.Caller;
import org.nosograph.v1.EmbeddingServiceGrpc;

public class EmbeddingProcedures {
  @Context public Caller caller;

  public record Embedded(
      @Description("The text's place in the list, from 0.") long index,
      @Description("Its vector, of length 1.") List<Double> embedding) {}

  @Procedure(name = "noso.embed", mode = Mode.READ)
  @Description("Embeds texts. Nothing of them is kept.")
  public Stream<Embedded> embed(
      @Name(value = "texts", description = "The texts.") @Sensitive List<String> texts,
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(
        EmbeddingServiceGrpc.getEmbedMethod(), Embedded.class, "texts", texts, "config", config);
  }
}
