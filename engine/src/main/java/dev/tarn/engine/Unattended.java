package dev.tarn.engine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Door;
import java.io.InputStream;
import java.io.OutputStream;

/** The client of work that nobody watches. */
public record Unattended(Door door, String peer) implements Client {
  @Override
  public void notice(Notice notice) {
    // The work's own record has its outcome.
  }

  @Override
  public InputStream copyIn(int columns, boolean binary) {
    throw noClient();
  }

  @Override
  public OutputStream copyOut(int columns, boolean binary) {
    throw noClient();
  }

  private static TarnException noClient() {
    return new TarnException(ErrorCode.NOT_SUPPORTED, "a pipeline has no STDIN or STDOUT")
        .withHint("Name a file.");
  }
}
