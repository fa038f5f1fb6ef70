package org.nosograph.procedures;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.nosograph.server.Caller;
import org.nosograph.v1.MappingServiceGrpc;

public class EvaluationProcedures {
  @Context public Caller caller;

  public record EvaluatedStage(
      @Description("The last stage that ran, after those of the rows above.") String stage,
      @Description("The file's subjects that were mapped.") long subjects,
      @Description("The share with a right object first.") Double hitsAt1,
      @Description("The share with a right object among the first five.") Double hitsAt5,
      @Description("The mean reciprocal rank, down to topK.") Double mrr,
      @Description("The share of the pairs put in force that the file has.") Double precision,
      @Description("The share of the file's pairs that are put in force.") Double recall,
      @Description("Expected calibration error of the first candidates.") Double calibrationError,
      @Description("The time that these stages took to rank the subjects.") double seconds,
      @Description("Subjects that have a right object first only with this stage.")
          List<String> won,
      @Description("Subjects that had one only without it.") List<String> lost,
      @Description("Rows of the file that were left out.") long unresolved,
      @Description("Subjects that also have training labels in the graph.") long leaked,
      @Description("Why rows were left out, and other cautions.") List<String> notes) {}

  @Procedure(name = "noso.map.evaluate", mode = Mode.READ)
  @Description("Scores each stage against a file of known mappings.")
  public Stream<EvaluatedStage> evaluate(
      @Name(value = "source", description = "The ontology to map.") String source,
      @Name(value = "target", description = "The ontology to map it to.") String target,
      @Name(value = "file", description = "A path in Neo4j's import folder.") String file,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "stages, titlesOnly, topK, minConfidence")
          Map<String, Object> config) {
    return caller.stream(
        MappingServiceGrpc.getEvaluateMethod(),
        EvaluatedStage.class,
        "source",
        source,
        "target",
        target,
        "file",
        file,
        "config",
        config);
  }
}
