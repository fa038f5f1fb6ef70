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
import org.nosograph.v1.TextServiceGrpc;

public class TextProcedures {
  @Context public Caller caller;

  public record Mention(
      @Description("The note's place in the list, from 0.") long index,
      @Description("Where the mention starts, as substring counts.") long start,
      @Description("Where it ends, exclusive.") long end,
      @Description("Its words.") String text,
      @Description("The concept.") String id,
      @Description("Its name.") String name,
      @Description("Its ICD chapter or HPO organ system.") String category,
      @Description("How closely the words name the concept, from 0 to 1.") double confidence,
      @Description("present, negated or uncertain.") String assertion,
      @Description("current, history or hypothetical.") String temporality,
      @Description("patient, family or other.") String experiencer,
      @Description("acute, chronic, recurrent or null.") String course,
      @Description("The words that decided, or null.") String cue,
      @Description("Whether it is the broader part of a longer mention.") boolean nested) {}

  public record Judged(
      @Description("The span's place in the list, from 0.") long index,
      @Description("present, negated or uncertain.") String assertion,
      @Description("current, history or hypothetical.") String temporality,
      @Description("patient, family or other.") String experiencer,
      @Description("acute, chronic, recurrent or null.") String course,
      @Description("The words that decided, or null.") String cue) {}

  @Procedure(name = "noso.text.annotate", mode = Mode.READ)
  @Description(
      "Finds the findings in notes and links them to an ontology. Nothing of a note is kept.")
  public Stream<Mention> annotate(
      @Name(value = "texts", description = "A note, or a list of notes.") @Sensitive Object texts,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "ontology, depth, minConfidence, llm")
          Map<String, Object> config) {
    return caller.stream(
        TextServiceGrpc.getAnnotateMethod(), Mention.class, "texts", texts, "config", config);
  }

  @Procedure(name = "noso.text.context", mode = Mode.READ)
  @Description("Judges whether, when and whose the finding in each span is.")
  public Stream<Judged> context(
      @Name(value = "spans", description = "Maps of text, start and end.") @Sensitive
          List<Object> spans,
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(
        TextServiceGrpc.getContextMethod(), Judged.class, "spans", spans, "config", config);
  }
}
