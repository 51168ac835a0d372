package dev.tarn.files;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** A file that appears under its name only when it is whole. Closing it earlier leaves nothing. */
public final class PendingFile implements AutoCloseable {
  private final Path destination;
  private final Path draft;

  private PendingFile(Path destination) {
    this.destination = destination;
    // A move is atomic only within one file system, so the draft lies beside the destination.
    this.draft = destination.resolveSibling(".tarn-" + UUID.randomUUID() + ".tmp");
  }

  public static PendingFile at(Path path) {
    try {
      boolean exists = Files.exists(path);
      if (exists && !Files.isRegularFile(path)) {
        throw new TarnException(
            ErrorCode.WRONG_OBJECT_TYPE, "could not write \"%s\": it is not a plain file", path);
      }
      PendingFile file = new PendingFile(exists ? path.toRealPath() : path.toAbsolutePath());
      Files.createFile(file.draft);
      if (exists) {
        Files.setPosixFilePermissions(file.draft, Files.getPosixFilePermissions(path));
      }
      return file;
    } catch (NoSuchFileException failure) {
      throw new TarnException(
              ErrorCode.MISSING_FILE, "could not write \"%s\": its folder does not exist", path)
          .causedBy(failure);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write \"" + path + "\"");
    }
  }

  /** Where to write. */
  public Path draft() {
    return draft;
  }

  public void publish() {
    try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      channel.force(true);
      Files.move(draft, destination, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  public TarnException failed(IOException failure) {
    return TarnException.ofIo(failure, "could not write \"" + destination + "\"");
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(draft);
    } catch (IOException failure) {
      throw failed(failure);
    }
  }
}
