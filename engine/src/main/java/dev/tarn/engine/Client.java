package dev.tarn.engine;

import java.io.InputStream;
import java.io.OutputStream;

/** The other end of a session: a connection, or the command line. */
public interface Client {
  void notice(Notice notice);

  /** How far a step of a load has come, from 0 to 1. Any thread may call this. */
  default void progress(String step, double fraction) {}

  /** Asks for the data of {@code COPY … FROM STDIN}. The stream ends with the data. */
  InputStream copyIn(int columns, boolean binary);

  /** Opens the way for {@code COPY … TO STDOUT}. Closing the stream ends the data. */
  OutputStream copyOut(int columns, boolean binary);
}
