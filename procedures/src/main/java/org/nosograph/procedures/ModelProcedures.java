package org.nosograph.procedures;

import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.nosograph.server.Caller;
import org.nosograph.v1.ModelServiceGrpc;

public class ModelProcedures {
  @Context public Caller caller;

  public record ListedModel(
      @Description("The model's name.") String name,
      @Description("The procedures that it serves: gnn, map or verify.") String kind,
      @Description("When it was trained, in ISO 8601.") String trainedAt,
      @Description("Its data, seed and metrics, as JSON.") String card,
      @Description("The SHA-256 of its weights.") String checksum,
      @Description("Their file on the model server.") String file,
      @Description("Its size, or null if it is missing.") Long bytes) {}

  @Procedure(name = "noso.model.list", mode = Mode.READ)
  @Description("Lists every trained model with its card.")
  public Stream<ListedModel> list(
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(ModelServiceGrpc.getListMethod(), ListedModel.class, "config", config);
  }

  @Procedure(name = "noso.model.drop", mode = Mode.WRITE)
  @Description("Forgets a trained model. The file of its weights stays.")
  public Stream<ListedModel> drop(
      @Name(value = "name", description = "The model's name.") String name,
      @Name(value = "config", defaultValue = "{}", description = "predictions")
          Map<String, Object> config) {
    return caller.write(
        ModelServiceGrpc.getDropMethod(), ListedModel.class, "name", name, "config", config);
  }
}
