package org.nosograph.server;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nosograph.NosographException;

class ReplicasTest {
  private static void assertRefused(String words, Path certificate, String address) {
    try (var replicas = new Replicas(List.of(address), certificate)) {
      String message = assertThrows(NosographException.class, replicas::next).getMessage();
      assertTrue(message.contains(words), message);
    }
  }

  @Test
  void sendsNothingBeyondLoopbackWithoutTls() {
    assertRefused("needs TLS", null, "localhost.invalid:7690");
  }

  @Test
  void namesACertificateThatIsMissing(@TempDir Path folder) {
    assertRefused("absent.crt", folder.resolve("absent.crt"), "localhost:7690");
  }
}
