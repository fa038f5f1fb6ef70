package org.nosograph.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.ChannelCredentials;
import io.grpc.ConnectivityState;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.nosograph.NosographException;

/** The channels to the model servers, which take calls in turn. */
public final class Replicas implements AutoCloseable {
  // Long enough for a model server to restart.
  private static final Duration CONNECT_WAIT = Duration.ofSeconds(5);
  private static final String LOOPBACK = "(localhost|127(\\.\\d+){3}|\\[::1]):\\d+";

  private final List<String> addresses;
  private final Path certificate;
  private final AtomicInteger turn = new AtomicInteger();
  private List<ManagedChannel> channels = List.of();

  public Replicas(List<String> addresses, Path certificate) {
    this.addresses = addresses;
    this.certificate = certificate;
  }

  ManagedChannel next() {
    long deadline = System.nanoTime() + CONNECT_WAIT.toNanos();
    do {
      var ready =
          channels().stream()
              .filter(each -> each.getState(true) == ConnectivityState.READY)
              .toList();
      if (!ready.isEmpty()) {
        return ready.get(Math.floorMod(turn.getAndIncrement(), ready.size()));
      }
      // After an outage gRPC backs off for minutes, but a restarted server should serve at once.
      channels().forEach(ManagedChannel::resetConnectBackoff);
      LockSupport.parkNanos(MILLISECONDS.toNanos(50));
    } while (System.nanoTime() < deadline);
    throw new NosographException(
        ("The model server at %s does not answer. Start it with `nosograph up` or `nosograph serve`,"
                + " or correct dbms.nosograph.server and, for TLS, dbms.nosograph.tls_certificate.")
            .formatted(String.join(" and ", addresses)));
  }

  /** Made at the first call, so that a wrong setting fails that call and not Neo4j's start. */
  private synchronized List<ManagedChannel> channels() {
    if (channels.isEmpty()) {
      try {
        var credentials = credentials();
        channels = addresses.stream().map(address -> channel(address, credentials)).toList();
      } catch (IOException | IllegalArgumentException error) {
        throw new NosographException(
            "dbms.nosograph.server or dbms.nosograph.tls_certificate is wrong: "
                + error.getMessage());
      }
    }
    return channels;
  }

  private ChannelCredentials credentials() throws IOException {
    if (certificate != null) {
      return TlsChannelCredentials.newBuilder().trustManager(certificate.toFile()).build();
    }
    if (!addresses.stream().allMatch(address -> address.matches(LOOPBACK))) {
      throw new NosographException(
          "A model server beyond loopback needs TLS. Set dbms.nosograph.tls_certificate.");
    }
    return InsecureChannelCredentials.create();
  }

  private static ManagedChannel channel(String address, ChannelCredentials credentials) {
    return Grpc.newChannelBuilder(address, credentials)
        .defaultLoadBalancingPolicy("round_robin")
        .proxyDetector(target -> null)
        .disableRetry()
        .maxInboundMessageSize(Integer.MAX_VALUE)
        .maxInboundMetadataSize(1 << 16)
        .keepAliveTime(30, SECONDS)
        .keepAliveTimeout(30, SECONDS)
        .build();
  }

  @Override
  public synchronized void close() {
    channels.forEach(ManagedChannel::shutdownNow);
  }
}
