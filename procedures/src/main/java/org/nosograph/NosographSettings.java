package org.nosograph;

import static org.neo4j.configuration.SettingImpl.newBuilder;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.neo4j.configuration.Description;
import org.neo4j.configuration.GraphDatabaseSettings;
import org.neo4j.configuration.SettingValueParsers;
import org.neo4j.configuration.SettingsDeclaration;
import org.neo4j.graphdb.config.Setting;

/** The plugin's keys in neo4j.conf. */
public final class NosographSettings implements SettingsDeclaration {
  @Description("Host and port of the model server, or of each replica, with commas between.")
  public static final Setting<List<String>> server =
      newBuilder(
              "dbms.nosograph.server",
              SettingValueParsers.listOf(SettingValueParsers.STRING),
              List.of("127.0.0.1:7690"))
          .build();

  @Description("A PEM file with the model server's certificate or its authority's. Turns TLS on.")
  public static final Setting<String> tls_certificate =
      newBuilder("dbms.nosograph.tls_certificate", SettingValueParsers.STRING, "").build();

  @Description("A file with the model server's token, relative to Neo4j's home folder.")
  public static final Setting<Path> token_file =
      newBuilder(
              "dbms.nosograph.token_file",
              SettingValueParsers.PATH,
              Path.of("conf", "nosograph.token"))
          .setDependency(GraphDatabaseSettings.neo4j_home)
          .immutable()
          .build();

  @Description("The deadline of one procedure call.")
  public static final Setting<Duration> timeout =
      newBuilder("dbms.nosograph.timeout", SettingValueParsers.DURATION, Duration.ofHours(12))
          .build();
}
