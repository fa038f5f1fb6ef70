package org.nosograph.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nosograph.NosographException;
import org.nosograph.v1.Answer;
import org.nosograph.v1.ReadFile;

class ImportFolderTest {
  @TempDir Path home;
  private Path root;

  @BeforeEach
  void createFiles() throws IOException {
    root = Files.createDirectory(home.resolve("import"));
    Files.writeString(root.resolve("terms.obo"), "0123456789");
    Files.writeString(home.resolve("private.txt"), "not for import");
  }

  private Answer read(String path, long offset) {
    var request = ReadFile.newBuilder().setPath(path).setOffset(offset).setLength(4);
    return new ImportFolder(root).read(request.build());
  }

  @Test
  void readsARange() {
    assertEquals("2345", read("terms.obo", 2).getContent().toStringUtf8());
    assertEquals("89", read("terms.obo", 8).getContent().toStringUtf8());
    assertEquals(10, read("terms.obo", 50).getSize());
  }

  @Test
  void aMissingFileOrAFolderHasNoSize() {
    assertEquals(-1, read("other.obo", 0).getSize());
    assertEquals(-1, read(".", 0).getSize());
  }

  @Test
  void refusesWhatLiesOutside() throws IOException {
    Files.createSymbolicLink(root.resolve("link.txt"), home.resolve("private.txt"));
    String absolute = home.resolve("private.txt").toString();
    for (String path : new String[] {"../private.txt", "../absent.txt", absolute, "link.txt"}) {
      var refusal = assertThrows(NosographException.class, () -> read(path, 0));
      assertTrue(refusal.getMessage().contains("outside Neo4j's import folder"), path);
    }
  }
}
