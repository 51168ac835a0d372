package dev.tarn.files;

import java.io.InputStream;
import java.nio.file.Path;

/** Something to load. */
public sealed interface Source {
  /** What messages call it. Its extension tells the format. */
  String name();

  /** A file, or a named pipe. */
  record OfPath(Path path) implements Source {
    @Override
    public String name() {
      return path.toString();
    }
  }

  /** Bytes that can be read once. Whoever opened the stream closes it. */
  record OfStream(String name, InputStream in) implements Source {}
}
