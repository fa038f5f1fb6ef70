package org.nosograph.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.CallOptions;
import io.grpc.ConnectivityState;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.nosograph.NosographException;
import org.nosograph.v1.FromPlugin;
import org.nosograph.v1.FromServer;

/** The channel to the model server. */
public final class ModelServer implements AutoCloseable {
  private static final Duration CONNECT_WAIT = Duration.ofSeconds(2);

  private final String address;
  private final Duration timeout;
  private final ManagedChannel channel;

  public ModelServer(String address, Duration timeout) {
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
    return ClientCalls.blockingBidiStreamingCall(channel, method, options);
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
