package org.nosograph;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.neo4j.configuration.Config;
import org.neo4j.configuration.GraphDatabaseSettings;
import org.neo4j.dbms.api.DatabaseManagementService;
import org.neo4j.graphdb.event.DatabaseEventContext;
import org.neo4j.graphdb.event.DatabaseEventListenerAdapter;
import org.neo4j.kernel.api.procedure.Context;
import org.neo4j.kernel.api.procedure.GlobalProcedures;
import org.neo4j.kernel.extension.ExtensionFactory;
import org.neo4j.kernel.extension.ExtensionType;
import org.neo4j.kernel.extension.context.ExtensionContext;
import org.neo4j.kernel.lifecycle.Lifecycle;
import org.neo4j.kernel.lifecycle.LifecycleAdapter;
import org.neo4j.logging.internal.LogService;
import org.nosograph.graph.Fingerprints;
import org.nosograph.graph.Schema;
import org.nosograph.server.Caller;
import org.nosograph.server.ImportFolder;
import org.nosograph.server.ModelServer;
import org.nosograph.server.Replicas;

/** Owns the channel to the model server, and prepares each database as it starts. */
public final class NosographExtension extends ExtensionFactory<NosographExtension.Dependencies> {
  public interface Dependencies {
    Config config();

    GlobalProcedures procedures();

    DatabaseManagementService databases();

    LogService logs();
  }

  public NosographExtension() {
    super(ExtensionType.GLOBAL, "nosograph");
  }

  @Override
  public Lifecycle newInstance(ExtensionContext context, Dependencies dependencies) {
    return new Plugin(dependencies);
  }

  private static final class Plugin extends LifecycleAdapter {
    private final Dependencies neo4j;
    private final Map<String, Fingerprints> fingerprints = new ConcurrentHashMap<>();
    private ModelServer server;

    Plugin(Dependencies neo4j) {
      this.neo4j = neo4j;
    }

    @Override
    public void init() {
      Config config = neo4j.config();
      String certificate = config.get(NosographSettings.tls_certificate);
      server =
          new ModelServer(
              new Replicas(
                  config.get(NosographSettings.server),
                  certificate.isEmpty()
                      ? null
                      : config.get(GraphDatabaseSettings.neo4j_home).resolve(certificate)),
              config.get(NosographSettings.token_file),
              config.get(NosographSettings.timeout));
      var imports = new ImportFolder(config.get(GraphDatabaseSettings.load_csv_file_url_root));
      neo4j.procedures().registerComponent(Caller.class, call -> caller(call, imports), true);
      neo4j
          .databases()
          .registerDatabaseEventListener(
              new DatabaseEventListenerAdapter() {
                @Override
                public void databaseStart(DatabaseEventContext event) {
                  prepare(event.getDatabaseName());
                }
              });
    }

    private Caller caller(Context call, ImportFolder imports) {
      Fingerprints known = fingerprints.get(call.graphDatabaseAPI().databaseName());
      if (known == null) {
        throw new NosographException("The database is still starting. Try again in a moment.");
      }
      String user = call.securityContext().subject().executingUser();
      return new Caller(
          server, imports, known, call.graphDatabaseAPI(), call.internalTransactionOrNull(), user);
    }

    private void prepare(String database) {
      if (database.equals(GraphDatabaseSettings.SYSTEM_DATABASE_NAME)) {
        return;
      }
      // A database that starts again may have been restored, so nothing known of it is kept.
      var fresh = new Fingerprints();
      neo4j.databases().registerTransactionEventListener(database, fresh);
      Fingerprints stale = fingerprints.put(database, fresh);
      if (stale != null) {
        neo4j.databases().unregisterTransactionEventListener(database, stale);
      }
      Schema.createInBackground(
          () -> neo4j.databases().database(database), neo4j.logs().getUserLog(Schema.class));
    }

    @Override
    public void shutdown() {
      server.close();
    }
  }
}
