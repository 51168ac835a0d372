package dev.tarn.files;

import java.io.InputStream;
import java.nio.file.Path;

/** Something to load. */
public sealed interface Source {
  /** What messages call it. Its extension tells the format. */
  String name();

  /** A file, a named pipe, or the local copy of an object. */
  record OfPath(String name, Path path) implements Source {
    public OfPath(Path path) {
      this(path.toString(), path);
    }
  }

  /** Bytes that can be read once. Whoever opened the stream closes it. */
  record OfStream(String name, InputStream in) implements Source {}
}
