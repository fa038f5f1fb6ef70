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
import org.nosograph.v1.VerifyServiceGrpc;

public class VerifyProcedures {
  private static final String TRIPLES = "Lists of head, relationship type and tail; names or ids.";
  private static final String VERDICTS =
      "supported, contradicted, plausible, implausible or unknown.";
  private static final String SCORE =
      "1 if supported, 0 if contradicted, else the reviewer's estimate or null.";

  @Context public Caller caller;

  public record Checked(
      @Description("The triple's place in the list, from 0.") long index,
      @Description("The head, as given.") String head,
      @Description("The relationship type.") String relation,
      @Description("The tail, as given.") String tail,
      @Description(VERDICTS) String verdict,
      @Description(SCORE) Double score,
      @Description("Ids and types from head to tail. ^ marks a type that is followed backwards.")
          List<String> path,
      @Description("The concept that the head was linked to, or null.") String headId,
      @Description("The concept that the tail was linked to, or null.") String tailId,
      @Description("Why it has this verdict.") String reason) {}

  public record TrainedReviewer(
      @Description("embeddings or languageModel.") String reviewer,
      @Description("Its AUROC on withheld relationships, against tails of the same frequency.")
          Double auroc,
      @Description("Whether noso.verify uses it unless told otherwise.") boolean isDefault,
      @Description("The relationships that the embeddings learnt from.") long relationships,
      @Description("The time that its training took.") double seconds,
      @Description("The name of the Model node.") String model,
      @Description("The model's card, as JSON.") String card) {}

  public record Proposal(
      @Description("The triple's place in the list, from 0.") long index,
      @Description("The head, as given.") String head,
      @Description("The relationship type.") String relation,
      @Description("The tail, as given.") String tail,
      @Description(VERDICTS) String verdict,
      @Description(SCORE) Double score,
      @Description("The concept that the head was linked to, or null.") String headId,
      @Description("The concept that the tail was linked to, or null.") String tailId,
      @Description("Whether a PREDICTED_LINK was created or updated.") boolean written) {}

  public record Reasoned(
      @Description("The choice, or statements, or that there is no evidence.") String answer,
      @Description("The answer's place among the choices, from 0, or null.") Long choice,
      @Description("Whether the answer rests on triples that stand.") boolean backed,
      @Description("Those triples, as head id, type and tail id.") List<List<String>> triples,
      @Description("The path of each; empty for one that is only plausible.")
          List<List<String>> paths,
      @Description("Each in words.") List<String> statements,
      @Description("Every triple considered: choice, origin, round, triple, verdict and score.")
          List<Map<String, Object>> reviewed) {}

  @Procedure(name = "noso.verify", mode = Mode.READ)
  @Description("Checks triples against the graph, and has a trained reviewer judge the rest.")
  public Stream<Checked> verify(
      @Name(value = "triples", description = TRIPLES) @Sensitive List<Object> triples,
      @Name(value = "config", defaultValue = "{}", description = "reviewer, threshold")
          Map<String, Object> config) {
    return caller.stream(
        VerifyServiceGrpc.getVerifyMethod(), Checked.class, "triples", triples, "config", config);
  }

  @Procedure(name = "noso.verify.train", mode = Mode.WRITE)
  @Description("Trains the reviewer on the relationships between concepts.")
  public Stream<TrainedReviewer> train(
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "reviewer, maxExamples, epochs, dimensions, seed")
          Map<String, Object> config) {
    return caller.write(
        VerifyServiceGrpc.getTrainMethod(), TrainedReviewer.class, "config", config);
  }

  @Procedure(name = "noso.verify.write", mode = Mode.WRITE)
  @Description("Stores the plausible triples as PREDICTED_LINK proposals, which are never facts.")
  public Stream<Proposal> write(
      @Name(value = "triples", description = TRIPLES) @Sensitive List<Object> triples,
      @Name(value = "config", defaultValue = "{}", description = "reviewer, threshold")
          Map<String, Object> config) {
    return caller.write(
        VerifyServiceGrpc.getWriteMethod(), Proposal.class, "triples", triples, "config", config);
  }

  @Procedure(name = "noso.reason", mode = Mode.READ)
  @Description("Answers a question from triples that the graph bears out. Nothing of it is kept.")
  public Stream<Reasoned> reason(
      @Name(value = "question", description = "A question in English.") @Sensitive String question,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "choices, rounds, generate, decide, guess, reviewer, threshold")
          @Sensitive
          Map<String, Object> config) {
    return caller.stream(
        VerifyServiceGrpc.getReasonMethod(),
        Reasoned.class,
        "question",
        question,
        "config",
        config);
  }
}
