package org.nosograph.procedures;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Node;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.neo4j.procedure.Sensitive;
import org.nosograph.server.Caller;
import org.nosograph.v1.OntologyServiceGrpc;

public class OntologyProcedures {
  @Context public Caller caller;

  public record Loaded(
      @Description("An ontology that the file has concepts of.") String ontology,
      @Description("The release, if the file or the config says.") String version,
      @Description("New concepts.") long added,
      @Description("Concepts whose properties or links changed.") long changed,
      @Description("Concepts that became obsolete.") long retired,
      @Description("New relationships.") long linksAdded,
      @Description("Relationships that the release no longer has.") long linksRemoved,
      @Description("The first 1,000 new ids.") List<String> addedIds,
      @Description("The first 1,000 changed ids.") List<String> changedIds,
      @Description("The first 1,000 retired ids.") List<String> retiredIds,
      @Description("Mappings that touch a newly retired concept.") List<String> mappingsToReview,
      @Description("What was left out, and why.") List<String> notes,
      @Description("Whether the graph was left as it is.") boolean dryRun) {}

  public record Listed(
      @Description("The ontology's name.") String ontology,
      @Description("Its release.") String version,
      @Description("Its concepts, obsolete ones included.") long concepts,
      @Description("Its obsolete concepts.") long obsolete,
      @Description("The file that it was last loaded from.") String source,
      @Description("That file's SHA-256.") String checksum,
      @Description("When, in ISO 8601.") String loadedAt) {}

  public record Dropped(
      @Description("The ontology's name.") String ontology,
      @Description("Deleted concepts.") long concepts,
      @Description("Deleted relationships.") long relationships) {}

  public record Hit(
      @Description("The concept's id.") String id,
      @Description("Its name.") String name,
      @Description("Its ontology.") String ontology,
      @Description("Up to 1; higher is better.") double score,
      @Description("The name, synonym or id that matched.") String matched,
      @Description("The node.") Node concept) {}

  @Procedure(name = "noso.ontology.load", mode = Mode.WRITE)
  @Description("Loads a terminology file, or updates it to a new release.")
  public Stream<Loaded> load(
      @Name(value = "file", description = "A path in Neo4j's import folder.") String file,
      @Name(
              value = "config",
              defaultValue = "{}",
              description = "ontology, format, version, columns, dryRun, force")
          Map<String, Object> config) {
    return caller.write(
        OntologyServiceGrpc.getLoadMethod(), Loaded.class, "file", file, "config", config);
  }

  @Procedure(name = "noso.ontology.list", mode = Mode.READ)
  @Description("Lists the ontologies in the graph.")
  public Stream<Listed> list(
      @Name(value = "config", defaultValue = "{}", description = "No keys.")
          Map<String, Object> config) {
    return caller.stream(OntologyServiceGrpc.getListMethod(), Listed.class, "config", config);
  }

  @Procedure(name = "noso.ontology.drop", mode = Mode.WRITE)
  @Description("Deletes an ontology's concepts with their relationships.")
  public Stream<Dropped> drop(
      @Name(value = "ontology", description = "The ontology's name.") String ontology,
      @Name(value = "config", defaultValue = "{}", description = "force")
          Map<String, Object> config) {
    return caller.write(
        OntologyServiceGrpc.getDropMethod(), Dropped.class, "ontology", ontology, "config", config);
  }

  @Procedure(name = "noso.search", mode = Mode.READ)
  @Description("Finds concepts by meaning, spelling or code.")
  public Stream<Hit> search(
      @Name(value = "text", description = "A phrase or a code.") @Sensitive String text,
      @Name(value = "config", defaultValue = "{}", description = "ontology, topK")
          Map<String, Object> config) {
    return caller.stream(
        OntologyServiceGrpc.getSearchMethod(), Hit.class, "text", text, "config", config);
  }
}
