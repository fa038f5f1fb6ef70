package org.nosograph.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import com.google.gson.ToNumberPolicy;
import com.google.gson.reflect.TypeToken;
import com.google.protobuf.ByteString;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.Entity;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Path;
import org.neo4j.graphdb.Relationship;
import org.neo4j.graphdb.spatial.Geometry;
import org.nosograph.NosographException;
import org.nosograph.graph.Schema;
import org.nosograph.virtual.VirtualPath;

/** Cypher values to and from the JSON in which they cross. */
public final class Json {
  private static final Gson GSON = build();

  private Json() {}

  private static Gson build() {
    JsonSerializer<Object> asText = (value, type, context) -> new JsonPrimitive(value.toString());
    JsonSerializer<Object> refuse =
        (value, type, context) -> {
          throw new NosographException(
              "A node, relationship or path cannot be an argument. Pass its id or name.");
        };
    JsonDeserializer<Node> conceptById =
        (id, type, context) ->
            id.getAsString().matches("\\d+:[0-9a-f-]{36}:\\d+")
                ? Conversation.transaction().getNodeByElementId(id.getAsString())
                : Conversation.transaction().findNode(Schema.CONCEPT, Schema.ID, id.getAsString());
    JsonDeserializer<Path> virtualPath =
        (path, type, context) ->
            context
                .<VirtualPath.Drawing>deserialize(path, VirtualPath.Drawing.class)
                .toPath(Conversation.transaction());
    JsonDeserializer<Relationship> storedRelationship =
        (id, type, context) ->
            Conversation.transaction().getRelationshipByElementId(id.getAsString());
    return new GsonBuilder()
        .serializeNulls()
        .disableHtmlEscaping()
        .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
        .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE)
        .registerTypeHierarchyAdapter(Temporal.class, asText)
        .registerTypeHierarchyAdapter(TemporalAmount.class, asText)
        .registerTypeHierarchyAdapter(Geometry.class, asText)
        .registerTypeHierarchyAdapter(Entity.class, refuse)
        .registerTypeHierarchyAdapter(Path.class, refuse)
        .registerTypeAdapter(Node.class, conceptById)
        .registerTypeAdapter(Path.class, virtualPath)
        .registerTypeAdapter(Relationship.class, storedRelationship)
        .create();
  }

  /** The value, with each node in it replaced by its element id. */
  public static Object withElementIds(Object value) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> replaced = new HashMap<>(map);
      replaced.replaceAll((key, each) -> withElementIds(each));
      return replaced;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Json::withElementIds).toList();
    }
    return value instanceof Node node ? node.getElementId() : value;
  }

  public static byte[] write(Object value) {
    try {
      return GSON.toJson(value).getBytes(UTF_8);
    } catch (IllegalArgumentException notFinite) {
      throw new NosographException("A number is NaN or infinite. Give a finite number.");
    }
  }

  @SuppressWarnings("unchecked")
  static <T> List<T> rows(ByteString json, Class<T> row) {
    var type = TypeToken.getParameterized(List.class, row);
    return (List<T>) GSON.fromJson(json.toStringUtf8(), type);
  }

  static List<List<?>> arrays(ByteString json) {
    return GSON.fromJson(json.toStringUtf8(), new TypeToken<List<List<?>>>() {});
  }

  static Map<String, Object> object(ByteString json) {
    return GSON.fromJson(json.toStringUtf8(), new TypeToken<Map<String, Object>>() {});
  }
}
