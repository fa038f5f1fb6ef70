package org.nosograph.procedures;

import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.nosograph.server.Caller;
import org.nosograph.v1.InfoServiceGrpc;

public class InfoProcedures {
  @Context public Caller caller;

  public record Fact(
      @Description("What is reported.") String name, @Description("Its value.") String value) {}

  @Procedure(name = "noso.info", mode = Mode.READ)
  @Description("Reports the versions, models and state of the plugin and the model server.")
  public Stream<Fact> info(
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(InfoServiceGrpc.getInfoMethod(), Fact.class, "config", config);
  }
}
