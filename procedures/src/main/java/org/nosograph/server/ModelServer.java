package org.nosograph.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.CallOptions;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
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
import java.util.concurrent.locks.LockSupport;
import org.nosograph.NosographException;
import org.nosograph.v1.FromPlugin;
import org.nosograph.v1.FromServer;

/** The channel to the model server. */
public final class ModelServer implements AutoCloseable {
  private static final Duration CONNECT_WAIT = Duration.ofSeconds(2);
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  private static final String TOKEN_REMEDY =
      "Point dbms.nosograph.token_file at the file `token` in NOSOGRAPH_HOME, or at a copy.";

  private final String address;
  private final Path tokenFile;
  private final Duration timeout;
  private final ManagedChannel channel;

  public ModelServer(String address, Path tokenFile, Duration timeout) {
    this.tokenFile = tokenFile;
    this.address = address;
    this.timeout = timeout;
    channel =
        Grpc.newChannelBuilder(address, InsecureChannelCredentials.create())
            .defaultLoadBalancingPolicy("round_robin")
            .proxyDetector(target -> null)
            .disableRetry()
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .maxInboundMetadataSize(1 << 16)
            .keepAliveTime(30, SECONDS)
            .keepAliveTimeout(30, SECONDS)
            .build();
  }

  BlockingClientCall<FromPlugin, FromServer> open(MethodDescriptor<FromPlugin, FromServer> method) {
    connect();
    var options = CallOptions.DEFAULT.withDeadlineAfter(timeout.toMillis(), MILLISECONDS);
    var signed =
        ClientInterceptors.intercept(
            channel, MetadataUtils.newAttachHeadersInterceptor(credentials()));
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

  /** After an outage gRPC backs off for minutes, but a restarted server should serve at once. */
  private void connect() {
    long deadline = System.nanoTime() + CONNECT_WAIT.toNanos();
    while (channel.getState(true) != ConnectivityState.READY && System.nanoTime() < deadline) {
      channel.resetConnectBackoff();
      LockSupport.parkNanos(MILLISECONDS.toNanos(50));
    }
  }

  NosographException explain(Status status) {
    return new NosographException(
        switch (status.getCode()) {
          case UNAVAILABLE ->
              ("The model server at %s does not answer. Start it with `nosograph up` or"
                      + " `nosograph serve`, or correct dbms.nosograph.server.")
                  .formatted(address);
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
    channel.shutdownNow();
  }
}
