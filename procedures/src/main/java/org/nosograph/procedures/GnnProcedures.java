package org.nosograph.procedures;

import static org.nosograph.server.Json.withElementIds;

import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Path;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;
import org.nosograph.server.Caller;
import org.nosograph.v1.GnnServiceGrpc;

public class GnnProcedures {
  @Context public Caller caller;

  public record TrainedModel(
      @Description("The model's name.") String name,
      @Description("Its task.") String task,
      @Description("Its encoder.") String encoder,
      @Description("The name of the main score.") String metric,
      @Description("Its value.") double score,
      @Description("Every score on the test part, and with the prefix val on the validation part.")
          Map<String, Object> metrics,
      @Description("The nodes that were read.") long nodes,
      @Description("The relationships that were read.") long relationships,
      @Description("The time taken.") double seconds) {}

  public record Prediction(
      @Description("For classes: the node.") Node node,
      @Description("Its identifying property, or else its element id.") String nodeId,
      @Description("Its likeliest class.") Object predicted,
      @Description("The chance of that class.") Double probability,
      @Description("For links: the start node.") Node source,
      @Description("Its identifying property, or else its element id.") String sourceId,
      @Description("The predicted relationship type.") String type,
      @Description("The end node.") Node target,
      @Description("Its identifying property, or else its element id.") String targetId,
      @Description("From 0 to 1. At 0.5 a link is as likely as that of a random pair.")
          Double score,
      @Description("The link's place among the source's, from 1. Null for given pairs.") Long rank,
      @Description("Whether the graph has this link already.") Boolean existing) {}

  public record StoredPredictions(
      @Description("The model's name.") String name,
      @Description("PREDICTED_LINK or PREDICTED_CLASS.") String type,
      @Description("The relationships written.") long written,
      @Description("The model's earlier ones, which they replace.") long removed,
      @Description("The nodes that were given an embedding.") long embeddings,
      @Description("New nodes without features, which the model does not know.") long skipped,
      @Description("The time taken, before the commit.") double seconds) {}

  public record Generated(
      @Description("The new graph's number, from 0. Null for a link between stored nodes.")
          Long graph,
      @Description("One virtual relationship with its ends, for drawing.") Path path,
      @Description("The id of its start.") String fromId,
      @Description("Its type.") String type,
      @Description("The id of its end.") String toId,
      @Description("For a link between stored nodes, its score.") Double score) {}

  @Procedure(name = "noso.gnn.train", mode = Mode.WRITE)
  @Description("Trains a model that classifies nodes, predicts links or generates graphs.")
  public Stream<TrainedModel> train(
      @Name(value = "name", description = "The model's name.") String name,
      @Name(
              value = "definition",
              description = "task, nodes, relationships, target, split, directed, examples")
          Map<String, Object> definition,
      @Name(
              value = "config",
              defaultValue = "{}",
              description =
                  "encoder, seed, replace, epochs, patience, dimensions, layers, dropout, learningRate, classWeights, batchSize, neighbours")
          Map<String, Object> config) {
    return caller.write(
        GnnServiceGrpc.getTrainMethod(),
        TrainedModel.class,
        "name",
        name,
        "definition",
        definition,
        "config",
        config);
  }

  @Procedure(name = "noso.gnn.stream", mode = Mode.READ)
  @Description("Predicts classes or links on the graph as it is now.")
  public Stream<Prediction> stream(
      @Name(value = "name", description = "The model's name.") String name,
      @Name(
              value = "config",
              defaultValue = "{}",
              description =
                  "nodes, sources, targets, pairs, types, topK, minScore, includeExisting")
          Map<String, Object> config) {
    return caller.stream(
        GnnServiceGrpc.getStreamMethod(),
        Prediction.class,
        "name",
        name,
        "config",
        withElementIds(config));
  }

  @Procedure(name = "noso.gnn.write", mode = Mode.WRITE)
  @Description(
      "Stores a model's predictions apart from curated facts, in place of its earlier ones.")
  public Stream<StoredPredictions> write(
      @Name(value = "name", description = "The model's name.") String name,
      @Name(
              value = "config",
              defaultValue = "{}",
              description =
                  "nodes, sources, targets, pairs, types, topK, minScore, generate, seed, property, embeddingProperty, predictions")
          Map<String, Object> config) {
    return caller.write(
        GnnServiceGrpc.getWriteMethod(),
        StoredPredictions.class,
        "name",
        name,
        "config",
        withElementIds(config));
  }

  @Procedure(name = "noso.gnn.generate", mode = Mode.READ)
  @Description("Draws new graphs, or new links between stored nodes, as virtual paths.")
  public Stream<Generated> generate(
      @Name(value = "name", description = "The model's name.") String name,
      @Name(value = "config", defaultValue = "{}", description = "kind, count, seed")
          Map<String, Object> config) {
    return caller.stream(
        GnnServiceGrpc.getGenerateMethod(), Generated.class, "name", name, "config", config);
  }
}
