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

  public record WrittenVectors(
      @Description("The property that holds the vectors.") String property,
      @Description("Concepts that were given a vector.") long written,
      @Description("Obsolete and nameless concepts, which have none.") long skipped,
      @Description("The length of a vector.") long dimensions,
      @Description("The time taken, before the commit.") double seconds) {}

  public record VectorIndex(
      @Description("Its name, for db.index.vector.queryNodes.") String index,
      @Description("The label that it covers.") String label,
      @Description("The property that it covers.") String property,
      @Description("The ontology's concepts that have a vector.") long concepts,
      @Description("The length of a vector.") long dimensions,
      @Description("False if the index was there already.") boolean created) {}

  @Procedure(name = "noso.embed", mode = Mode.READ)
  @Description("Embeds texts. Nothing of them is kept.")
  public Stream<Embedded> embed(
      @Name(value = "texts", description = "The texts.") @Sensitive List<String> texts,
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(
        EmbeddingServiceGrpc.getEmbedMethod(), Embedded.class, "texts", texts, "config", config);
  }

  @Procedure(name = "noso.embeddings.write", mode = Mode.WRITE)
  @Description("Stores a text or graph vector on each concept of an ontology.")
  public Stream<WrittenVectors> write(
      @Name(value = "ontology", description = "The ontology's name.") String ontology,
      @Name(value = "config", defaultValue = "{}", description = "kind, property, ids, pairedWith")
          Map<String, Object> config) {
    return caller.write(
        EmbeddingServiceGrpc.getWriteMethod(),
        WrittenVectors.class,
        "ontology",
        ontology,
        "config",
        config);
  }

  @Procedure(name = "noso.embeddings.index", mode = Mode.SCHEMA)
  @Description("Creates a vector index on an ontology's stored vectors.")
  public Stream<VectorIndex> index(
      @Name(value = "ontology", description = "The ontology's name.") String ontology,
      @Name(value = "config", defaultValue = "{}", description = "kind, property")
          Map<String, Object> config) {
    return caller.write(
        EmbeddingServiceGrpc.getIndexMethod(),
        VectorIndex.class,
        "ontology",
        ontology,
        "config",
        config);
  }
}
