package dev.tarn.bench;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Local files for Iceberg's library, without Hadoop. It syncs nothing, which favours a peer. */
public final class PlainFiles implements FileIO {
  private static final long serialVersionUID = 1L;

  @Override
  public InputFile newInputFile(String location) {
    return Files.localInput(file(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return Files.localOutput(file(location));
  }

  @Override
  public void deleteFile(String location) {
    if (!file(location).delete()) {
      throw new UncheckedIOException(new IOException("could not delete " + location));
    }
  }

  private static File file(String location) {
    return new File(location.replaceFirst("^file:(//)?", ""));
  }
}
