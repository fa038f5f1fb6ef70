package org.nosograph.procedures;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Path;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.neo4j.procedure.Sensitive;
import org.nosograph.server.Caller;
import org.nosograph.v1.PatientServiceGrpc;

public class PatientProcedures {
  @Context public Caller caller;

  public record Encounter(
      @Description("The encounter, or its time if it has no id.") String encounterId,
      @Description("When it began, in ISO 8601.") String start,
      @Description("Its codes, each with its system.") List<String> codes,
      @Description("Their names.") List<String> names,
      @Description("The stored concepts that they stand for.") List<String> concepts,
      @Description("The codes that are linked by their description.") List<String> byDescription,
      @Description("The codes that are linked to nothing.") List<String> unlinked,
      @Description("Provisional codes, which are not among the codes.") List<String> uncertain,
      @Description("Absent, refuted and erroneous codes, which are not either.")
          List<String> ruledOut,
      @Description("Its notes.") String note,
      @Description("Its further columns.") Map<String, Object> properties) {}

  public record Drawn(
      @Description("One virtual relationship, for drawing.") Path path,
      @Description("The id of its start.") String fromId,
      @Description("Its type.") String type,
      @Description("The id of its end.") String toId) {}

  public record Phenotype(
      @Description("The phenotype.") String id,
      @Description("Its name.") String name,
      @Description("present, negated or uncertain.") String assertion,
      @Description("Each encounter, code and mapping that implies it.") List<String> evidence,
      @Description("Those encounters.") List<String> encounterIds,
      @Description("Those codes.") List<String> codes,
      @Description("The start of the first of those encounters.") String first,
      @Description("The start of the last.") String last,
      @Description("Whether it rests on descriptions alone.") boolean byDescription) {}

  public record Member(
      @Description("The patient.") String patientId,
      @Description("Each encounter, code and mapping that qualifies them.") List<String> evidence,
      @Description("Those codes.") List<String> codes) {}

  public record Diagnosis(
      @Description("The patient.") String patientId,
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

  @Procedure(name = "noso.patient.encounters", mode = Mode.READ)
  @Description("Lists a patient's encounters as plain columns.")
  public Stream<Encounter> encounters(
      @Name(value = "source", description = "The source's name.") String source,
      @Name(value = "patientId", description = "The patient's id, as text or a whole number.")
          @Sensitive
          Object patientId,
      @Name(value = "config", defaultValue = "{}", description = "from, to")
          Map<String, Object> config) {
    return caller.stream(
        PatientServiceGrpc.getEncountersMethod(),
        Encounter.class,
        "source",
        source,
        "patientId",
        patientId,
        "config",
        config);
  }

  @Procedure(name = "noso.patient.graph", mode = Mode.READ)
  @Description("Draws a patient as virtual nodes, joined to the stored concepts.")
  public Stream<Drawn> graph(
      @Name(value = "source", description = "The source's name.") String source,
      @Name(value = "patientId", description = "The patient's id, as text or a whole number.")
          @Sensitive
          Object patientId,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "from, to, diagnoses, ontology, notes")
          Map<String, Object> config) {
    return caller.stream(
        PatientServiceGrpc.getGraphMethod(),
        Drawn.class,
        "source",
        source,
        "patientId",
        patientId,
        "config",
        config);
  }

  @Procedure(name = "noso.patient.phenotypes", mode = Mode.READ)
  @Description("Lists the phenotypes that a patient's codes imply.")
  public Stream<Phenotype> phenotypes(
      @Name(value = "source", description = "The source's name.") String source,
      @Name(value = "patientId", description = "The patient's id, as text or a whole number.")
          @Sensitive
          Object patientId,
      @Name(value = "config", defaultValue = "{}", description = "from, to, notes")
          Map<String, Object> config) {
    return caller.stream(
        PatientServiceGrpc.getPhenotypesMethod(),
        Phenotype.class,
        "source",
        source,
        "patientId",
        patientId,
        "config",
        config);
  }

  @Procedure(name = "noso.patient.cohort", mode = Mode.READ)
  @Description("Streams the patients under a concept, through the hierarchy and the mappings.")
  public Stream<Member> cohort(
      @Name(value = "source", description = "The source's name.") String source,
      @Name(value = "conceptId", description = "A code, phenotype or other concept.")
          String conceptId,
      @Name(value = "config", defaultValue = "{}", description = "includeUncertain, notes")
          Map<String, Object> config) {
    return caller.stream(
        PatientServiceGrpc.getCohortMethod(),
        Member.class,
        "source",
        source,
        "conceptId",
        conceptId,
        "config",
        config);
  }

  @Procedure(name = "noso.patient.diagnose", mode = Mode.READ)
  @Description("Ranks diseases for each of some patients.")
  public Stream<Diagnosis> diagnose(
      @Name(value = "source", description = "The source's name.") String source,
      @Name(value = "patientIds", description = "A list of ids, or one id.") @Sensitive
          Object patientIds,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "from, to, ontology, topK, orderBy, maxMissing, notes")
          Map<String, Object> config) {
    return caller.stream(
        PatientServiceGrpc.getDiagnoseMethod(),
        Diagnosis.class,
        "source",
        source,
        "patientIds",
        patientIds,
        "config",
        config);
  }
}
