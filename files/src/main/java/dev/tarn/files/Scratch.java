package dev.tarn.files;

import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A folder for one load's or export's working files. It is made when first needed. */
public final class Scratch implements AutoCloseable {
  private final Path folder;
  private final List<Path> files = new ArrayList<>();

  public Scratch(Path parent) {
    folder = parent.toAbsolutePath().resolve("copy-" + UUID.randomUUID());
  }

  /** A path at which nothing is yet. */
  public Path newFile() {
    try {
      Files.createDirectories(folder);
    } catch (IOException failure) {
      throw failed(failure);
    }
    Path file = folder.resolve(Integer.toString(files.size()));
    files.add(file);
    return file;
  }

  /** Tells a failure to write a working file, such as a full disk, from one of the user's file. */
  public static TarnException failed(IOException failure) {
    return TarnException.ofIo(failure, "could not write a working file");
  }

  @Override
  public void close() {
    try {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      Files.deleteIfExists(folder);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not remove a working file");
    }
  }
}
