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
import org.nosograph.v1.AskServiceGrpc;

public class AskProcedures {
  @Context public Caller caller;

  public record Reply(
      @Description("The answer, or why there is none.") String answer,
      @Description("The paths, records or passages that back it; empty if it was declined.")
          List<String> evidence,
      @Description("Each tool that was called, with its input and outcome.") List<String> steps,
      @Description("False if the question was declined.") boolean answered,
      @Description("The ids of the concepts, patients or chunks that are the answer.")
          List<String> ids) {}

  @Procedure(name = "noso.ask", mode = Mode.READ)
  @Description("Answers a question from the graph, a patient's record or documents, with evidence.")
  public Stream<Reply> ask(
      @Name(value = "question", description = "A question in English. Nothing of it is kept.")
          @Sensitive
          String question,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "source, patientId, collection, topK, llm, maxSteps, timeoutSeconds")
          @Sensitive
          Map<String, Object> config) {
    return caller.stream(
        AskServiceGrpc.getAskMethod(), Reply.class, "question", question, "config", config);
  }
}
