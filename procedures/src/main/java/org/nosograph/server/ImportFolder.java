package org.nosograph.server;

import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.nosograph.NosographException;
import org.nosograph.v1.Answer;
import org.nosograph.v1.ReadFile;

/** Serves the files in Neo4j's import folder, and no others. */
public record ImportFolder(Path root) {
  Answer read(ReadFile request) {
    if (root == null) {
      throw new NosographException(
          "Neo4j has no import folder. Set server.directories.import in neo4j.conf.");
    }
    try {
      Path path = inside(root, root.resolve(request.getPath()).normalize(), request);
      if (!Files.isRegularFile(path)) {
        return Answer.newBuilder().setSize(-1).build();
      }
      Path real = inside(root.toRealPath(), path.toRealPath(), request);
      try (var file = new RandomAccessFile(real.toFile(), "r")) {
        long left = Math.max(0, file.length() - request.getOffset());
        byte[] content = new byte[(int) Math.min(request.getLength(), left)];
        file.seek(request.getOffset());
        file.readFully(content);
        return Answer.newBuilder()
            .setSize(file.length())
            .setContent(UnsafeByteOperations.unsafeWrap(content))
            .build();
      }
    } catch (IOException | InvalidPathException error) {
      throw new NosographException(
          "Neo4j cannot read '%s'. Check its name and permissions.".formatted(request.getPath()));
    }
  }

  private static Path inside(Path folder, Path path, ReadFile request) {
    if (!path.startsWith(folder.normalize())) {
      throw new NosographException(
          "'%s' is outside Neo4j's import folder. Copy the file into import/ and give its name."
              .formatted(request.getPath()));
    }
    return path;
  }
}
