package dev.tarn.rest.call;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** An HTTP request below the catalog's URI. */
public interface Request {
  String method();

  /** Still percent-encoded, and without a first slash. */
  String path();

  /** Still percent-encoded; empty if there is none. */
  String query();

  Optional<String> header(String name);

  /** The client's address. */
  String peer();

  InputStream body() throws IOException;
}
