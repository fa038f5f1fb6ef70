package org.nosograph.virtual;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.Entity;
import org.neo4j.graphdb.Label;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Relationship;
import org.neo4j.graphdb.RelationshipType;
import org.nosograph.NosographException;

/**
 * A node or relationship that is stored nowhere. It is a proxy, which answers the few getters that
 * sending it to a client needs and refuses the many other methods of these interfaces.
 */
final class VirtualEntity implements InvocationHandler {
  private final long id;
  private final Map<String, Object> properties;
  private final Map<String, Object> getters;

  private VirtualEntity(long id, Map<String, Object> properties, Map<String, Object> getters) {
    this.id = id;
    this.properties = properties;
    this.getters = getters;
  }

  static Node node(long id, String label, Map<String, Object> properties) {
    return new VirtualEntity(id, properties, Map.of("getLabels", List.of(Label.label(label))))
        .as(Node.class);
  }

  static Relationship relationship(
      long id, Node start, String type, Node end, Map<String, Object> properties) {
    Map<String, Object> getters =
        Map.of(
            "getStartNode", start, "getType", RelationshipType.withName(type), "getEndNode", end);
    return new VirtualEntity(id, properties, getters).as(Relationship.class);
  }

  private <T extends Entity> T as(Class<T> kind) {
    return kind.cast(Proxy.newProxyInstance(kind.getClassLoader(), new Class<?>[] {kind}, this));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    return switch (method.getName()) {
      case "getId" -> id;
      case "getElementId", "toString" -> Long.toString(id);
      case "hashCode" -> Long.hashCode(id);
      case "equals" ->
          arguments[0] instanceof Entity other && other.getElementId().equals(Long.toString(id));
      case "getAllProperties" -> properties;
      case "getPropertyKeys" -> properties.keySet();
      case "hasProperty" -> properties.containsKey(arguments[0]);
      case "getProperty" ->
          properties.getOrDefault(arguments[0], arguments.length > 1 ? arguments[1] : null);
      default -> {
        if (getters.containsKey(method.getName())) {
          yield getters.get(method.getName());
        }
        if (method.isDefault()) {
          yield InvocationHandler.invokeDefault(proxy, method, arguments);
        }
        throw new NosographException(
            "A virtual node is for drawing only. Use the columns of noso.patient.encounters.");
      }
    };
  }
}
