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
import org.nosograph.v1.DiagnosisServiceGrpc;

public class DiagnosisProcedures {
  @Context public Caller caller;

  public record Diagnosis(
      @Description("The disease's place, from 1.") long rank,
      @Description("The disease.") String diseaseId,
      @Description("Its name.") String diseaseName,
      @Description("Its log odds, up to a constant; higher is better.") double score,
      @Description("Its share of the odds of all ranked diseases.") double probability,
      @Description("The percentage of its phenotypes that the patient has.") double coverage,
      @Description("Its phenotypes that the patient has.") long covered,
      @Description("All its phenotypes.") long total,
      @Description("The names of the covered ones, most telling first.") List<String> matched,
      @Description("The names of the others, most telling first.") List<String> missing,
      @Description("The patient's findings that it does not explain.") List<String> unexplained,
      @Description("The findings and exclusions that speak against it.") List<String> against,
      @Description("Whether the findings are too unspecific to trust the order.") boolean vague) {}

  public record Question(
      @Description("The finding's place, from 1.") long rank,
      @Description("The finding.") String id,
      @Description("Its name.") String name,
      @Description("The information expected from the answer, in bits.") double score,
      @Description("The chance that it is present.") double probability,
      @Description("The leading diseases that its presence favours.") List<String> ifPresent,
      @Description("Those that its absence favours.") List<String> ifAbsent) {}

  @Procedure(name = "noso.diagnose", mode = Mode.READ)
  @Description("Ranks diseases by how well they explain a patient's findings.")
  public Stream<Diagnosis> diagnose(
      @Name(value = "observed", description = "HPO ids.") @Sensitive List<String> observed,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "excluded, sex, ontology, topK, orderBy, maxMissing")
          @Sensitive
          Map<String, Object> config) {
    return caller.stream(
        DiagnosisServiceGrpc.getDiagnoseMethod(),
        Diagnosis.class,
        "observed",
        observed,
        "config",
        config);
  }

  @Procedure(name = "noso.diagnose.next", mode = Mode.READ)
  @Description("Suggests the findings that would best separate the leading diagnoses.")
  public Stream<Question> next(
      @Name(value = "observed", description = "HPO ids.") @Sensitive List<String> observed,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "excluded, sex, ontology, topK, diagnoses")
          @Sensitive
          Map<String, Object> config) {
    return caller.stream(
        DiagnosisServiceGrpc.getNextMethod(),
        Question.class,
        "observed",
        observed,
        "config",
        config);
  }
}
