package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** The disk as another engine sees it: nothing of Tarn's stands between. */
final class LocalFiles implements FileIO {
  private static final long serialVersionUID = 1L;

  static Path path(String location) {
    return Path.of(location.substring("file://".length()));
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
    assertThat(path(location).toFile().delete()).as(location).isTrue();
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
