package dev.tarn.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** The disk as another engine sees it, without Tarn and without Hadoop. It syncs nothing. */
public final class LocalFiles implements FileIO {
  private static final long serialVersionUID = 1L;

  public static Path path(String location) {
    return Path.of(location.replaceFirst("^file:(//)?", ""));
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Located(location, Files.localInput(path(location).toFile()));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Created(location, Files.localOutput(path(location).toFile()));
  }

  @Override
  public void deleteFile(String location) {
    if (!path(location).toFile().delete()) {
      throw new UncheckedIOException(new IOException("could not delete " + location));
    }
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  // Iceberg's own local files drop the scheme, and a position delete matches its target by exact
  // text.
  private record Located(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return file.newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private record Created(String location, OutputFile file) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return file.create();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return file.createOrOverwrite();
    }

    @Override
    public InputFile toInputFile() {
      return new Located(location, file.toInputFile());
    }
  }
}
