package org.nosograph.procedures;

import static org.nosograph.server.Json.withElementIds;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Relationship;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.neo4j.procedure.Sensitive;
import org.nosograph.server.Caller;
import org.nosograph.v1.CascadeServiceGrpc;

public class CascadeProcedures {
  private static final String SEEDS = "Nodes, element ids or concept ids; one or a list.";
  private static final String KEYS =
      "relationships, direction, probability, weight, maxSteps, runs, seed, ";

  @Context public Caller caller;

  public record Activation(
      @Description("A node that some run reached.") Node node,
      @Description("Its id property, or else its element id.") String id,
      @Description("Its name property, or null.") String name,
      @Description("The share of runs that reached it.") double probability,
      @Description("The standard error of that share.") double standardError,
      @Description("The mean step at which they did; 0 for a seed.") double step,
      @Description("The relationships that carried the cascade to it, the busiest first.")
          List<Relationship> edges,
      @Description("The id of the node at the other end of each.") List<String> fromIds,
      @Description("The part of the probability that each carried.") List<Double> shares) {}

  public record Enrichment(
      @Description("The model property of the written relationships.") String model,
      @Description("The nodes that some run reached, seeds included.") long reached,
      @Description("The nodes that a run reaches on average.") double expected,
      @Description("The CASCADED_TO relationships written.") long written,
      @Description("Those of the same name that they replace.") long removed) {}

  @Procedure(name = "noso.cascade", mode = Mode.READ)
  @Description("Simulates independent cascades, and gives each node's chance of being reached.")
  public Stream<Activation> cascade(
      @Name(value = "seeds", description = SEEDS) @Sensitive Object seeds,
      @Name(value = "config", defaultValue = "{}", description = KEYS + "minProbability, topK")
          Map<String, Object> config) {
    return caller.stream(
        CascadeServiceGrpc.getCascadeMethod(),
        Activation.class,
        "seeds",
        withElementIds(seeds),
        "config",
        config);
  }

  @Procedure(name = "noso.cascade.write", mode = Mode.WRITE)
  @Description("Stores the ways that a cascade took as CASCADED_TO, apart from curated facts.")
  public Stream<Enrichment> write(
      @Name(value = "seeds", description = SEEDS) @Sensitive Object seeds,
      @Name(value = "config", defaultValue = "{}", description = KEYS + "name, minScore")
          Map<String, Object> config) {
    return caller.write(
        CascadeServiceGrpc.getWriteMethod(),
        Enrichment.class,
        "seeds",
        withElementIds(seeds),
        "config",
        config);
  }
}
