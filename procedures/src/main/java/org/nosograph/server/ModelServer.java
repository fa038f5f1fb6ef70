package org.nosograph.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.CallOptions;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.nosograph.NosographException;
import org.nosograph.v1.FromPlugin;
import org.nosograph.v1.FromServer;

/** Opens calls to the model server, and words their failures. */
public final class ModelServer implements AutoCloseable {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  private static final String TOKEN_REMEDY =
      "Point dbms.nosograph.token_file at the file `token` in NOSOGRAPH_HOME, or at a copy.";

  private final Replicas replicas;
  private final Path tokenFile;
  private final Duration timeout;

  public ModelServer(Replicas replicas, Path tokenFile, Duration timeout) {
    this.replicas = replicas;
    this.tokenFile = tokenFile;
    this.timeout = timeout;
  }

  BlockingClientCall<FromPlugin, FromServer> open(MethodDescriptor<FromPlugin, FromServer> method) {
    var options = CallOptions.DEFAULT.withDeadlineAfter(timeout.toMillis(), MILLISECONDS);
    var signed =
        ClientInterceptors.intercept(
            replicas.next(), MetadataUtils.newAttachHeadersInterceptor(credentials()));
    return ClientCalls.blockingBidiStreamingCall(signed, method, options);
  }

  /** Read for each call, since the model server may make the file after Neo4j has started. */
  private Metadata credentials() {
    try {
      var headers = new Metadata();
      headers.put(AUTHORIZATION, "Bearer " + Files.readString(tokenFile).strip());
      return headers;
    } catch (IOException error) {
      throw new NosographException(
          "Neo4j cannot read the token in %s. %s".formatted(tokenFile, TOKEN_REMEDY));
    }
  }

  NosographException explain(Status status) {
    return new NosographException(
        switch (status.getCode()) {
          case UNAVAILABLE -> "The model server stopped during the call. Try again.";
          case DEADLINE_EXCEEDED ->
              "The call ran past its deadline. Raise dbms.nosograph.timeout in neo4j.conf.";
          case UNAUTHENTICATED -> "The model server refuses the token. " + TOKEN_REMEDY;
          case RESOURCE_EXHAUSTED -> "The model server is busy. Try again shortly.";
          case UNIMPLEMENTED ->
              "The model server lacks this procedure. Give it and the plugin the same version.";
          case INVALID_ARGUMENT, INTERNAL -> status.getDescription();
          default -> "The call to the model server failed: " + status.getCode();
        });
  }

  @Override
  public void close() {
    replicas.close();
  }
}
