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
import org.nosograph.v1.SourceServiceGrpc;

public class SourceProcedures {
  @Context public Caller caller;

  public record Added(
      @Description("The source's name.") String name,
      @Description("The column of each role.") List<String> columns,
      @Description("The rows that were tried, up to 10,000.") long sampled,
      @Description("Their codes that are stored concepts.") long linked,
      @Description("Their codes that are linked by their description.") long byDescription,
      @Description("Their other codes.") long unlinked,
      @Description("The systems of those.") List<String> notes) {}

  public record Declared(
      @Description("The source's name.") String name,
      @Description("Its definition, as JSON.") String definition,
      @Description("Who added it.") String addedBy,
      @Description("When, in ISO 8601.") String addedAt) {}

  @Procedure(name = "noso.source.add", mode = Mode.WRITE)
  @Description("Checks and declares a source of patients. None of its rows is stored.")
  public Stream<Added> add(
      @Name(value = "name", description = "The source's name.") String name,
      @Name(
              value = "definition",
              description = "file or connection, table, preset, columns, codeSystem and more.")
          @Sensitive
          Map<String, Object> definition,
      @Name(value = "config", defaultValue = "{}", description = "replace")
          Map<String, Object> config) {
    return caller.write(
        SourceServiceGrpc.getAddMethod(),
        Added.class,
        "name",
        name,
        "definition",
        definition,
        "config",
        config);
  }

  @Procedure(name = "noso.source.list", mode = Mode.READ)
  @Description("Lists the declared sources.")
  public Stream<Declared> list(
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(SourceServiceGrpc.getListMethod(), Declared.class, "config", config);
  }

  @Procedure(name = "noso.source.drop", mode = Mode.WRITE)
  @Description("Forgets a source. Its data stays where it is.")
  public Stream<Declared> drop(
      @Name(value = "name", description = "The source's name.") String name,
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.write(
        SourceServiceGrpc.getDropMethod(), Declared.class, "name", name, "config", config);
  }
}
