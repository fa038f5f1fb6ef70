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

public class MappingProcedures {
  @Context public Caller caller;

  public record Candidate(
      @Description("The source concept.") String subjectId,
      @Description("Its name.") String subjectName,
      @Description("The candidate's place, from 1.") long rank,
      @Description("The target concept.") String objectId,
      @Description("Its name.") String objectName,
      @Description("exactMatch, broadMatch, narrowMatch or relatedMatch.") String predicate,
      @Description("From 0 to 1.") double confidence,
      @Description("The stages that ranked it.") String method,
      @Description("The evidence that decided.") String rationale) {}

  public record Written(
      @Description("The id of the MappingRun node.") String run,
      @Description("Mappings put in force.") long written,
      @Description("Mappings proposed for review.") long proposed,
      @Description("Subjects with no mapping at all.") long unmapped,
      @Description("The time taken, before the commit.") double seconds) {}

  public record Reviewed(
      @Description("The source concept.") String subjectId,
      @Description("The target concept.") String objectId,
      @Description("The relationship that now joins them.") String type,
      @Description("Its predicate.") String predicate,
      @Description("The Neo4j user who decided.") String reviewedBy) {}

  public record Exported(
      @Description("sssom or fhir.") String format,
      @Description("The number of mappings.") long mappings,
      @Description("The whole file.") String content) {}

  public record Imported(
      @Description("The id of the MappingRun node.") String run,
      @Description("Mappings put in force.") long written,
      @Description("Mappings proposed for review.") long proposed,
      @Description("Negated mappings, stored as rejected.") long rejected,
      @Description("Rows that say that no term was found.") long unmapped,
      @Description("Rows left out.") long skipped,
      @Description("Why they were left out.") List<String> notes) {}

  public record TrainedStage(
      @Description("The stage.") String stage,
      @Description("The name of its Model node.") String model,
      @Description("Labelled pairs found in the graph.") long labels,
      @Description("The time taken.") double seconds,
      @Description("Its data, seed and metrics, as JSON.") String card) {}

  @Procedure(name = "noso.map.stream", mode = Mode.READ)
  @Description("Ranks the closest target concepts of each source concept.")
  public Stream<Candidate> stream(
      @Name(value = "source", description = "The ontology to map.") String source,
      @Name(value = "target", description = "The ontology to map it to.") String target,
      @Name(value = "config", defaultValue = "{}", description = "ids, topK, stages, titlesOnly")
          Map<String, Object> config) {
    return caller.stream(
        MappingServiceGrpc.getStreamMethod(),
        Candidate.class,
        "source",
        source,
        "target",
        target,
        "config",
        config);
  }

  @Procedure(name = "noso.map.write", mode = Mode.WRITE)
  @Description("Puts sure mappings in force and proposes doubtful ones.")
  public Stream<Written> write(
      @Name(value = "source", description = "The ontology to map.") String source,
      @Name(value = "target", description = "The ontology to map it to.") String target,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "ids, topK, stages, titlesOnly, minConfidence")
          Map<String, Object> config) {
    return caller.write(
        MappingServiceGrpc.getWriteMethod(),
        Written.class,
        "source",
        source,
        "target",
        target,
        "config",
        config);
  }

  @Procedure(name = "noso.map.review", mode = Mode.WRITE)
  @Description("Records a reviewer's verdict, which no later run overwrites.")
  public Stream<Reviewed> review(
      @Name(value = "subjectId", description = "The source concept.") String subjectId,
      @Name(value = "objectId", description = "The target concept.") String objectId,
      @Name(
              value = "verdict",
              description = "accept, reject, or replace the subject's other mappings.")
          String verdict,
      @Name(value = "config", defaultValue = "{}", description = "predicate, rationale")
          Map<String, Object> config) {
    return caller.write(
        MappingServiceGrpc.getReviewMethod(),
        Reviewed.class,
        "subjectId",
        subjectId,
        "objectId",
        objectId,
        "verdict",
        verdict,
        "config",
        config);
  }

  @Procedure(name = "noso.map.export", mode = Mode.READ)
  @Description("Gives the mappings between two ontologies as an SSSOM table or a FHIR ConceptMap.")
  public Stream<Exported> export(
      @Name(value = "source", description = "The mapped ontology.") String source,
      @Name(value = "target", description = "The ontology that it is mapped to.") String target,
      @Name(value = "config", defaultValue = "{}", description = "format, proposed, license")
          Map<String, Object> config) {
    return caller.stream(
        MappingServiceGrpc.getExportMethod(),
        Exported.class,
        "source",
        source,
        "target",
        target,
        "config",
        config);
  }

  @Procedure(name = "noso.map.load", mode = Mode.WRITE)
  @Description("Loads mappings from an SSSOM table or from UMLS.")
  public Stream<Imported> load(
      @Name(value = "file", description = "A path in Neo4j's import folder.") String file,
      @Name(value = "config", defaultValue = "{}", description = "format, source, target")
          Map<String, Object> config) {
    return caller.write(
        MappingServiceGrpc.getLoadMethod(), Imported.class, "file", file, "config", config);
  }

  @Procedure(name = "noso.map.train", mode = Mode.WRITE)
  @Description("Trains stages for a pair of ontologies, on the labels in the graph or on none.")
  public Stream<TrainedStage> train(
      @Name(value = "source", description = "The ontology to map.") String source,
      @Name(value = "target", description = "The ontology to map it to.") String target,
      @Name(value = "config", defaultValue = "{}", description = "stages, seed, maxExamples")
          Map<String, Object> config) {
    return caller.write(
        MappingServiceGrpc.getTrainMethod(),
        TrainedStage.class,
        "source",
        source,
        "target",
        target,
        "config",
        config);
  }
}
