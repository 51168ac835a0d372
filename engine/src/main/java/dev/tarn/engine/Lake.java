package dev.tarn.engine;

import java.util.Map;
import java.util.Optional;

/** An open lake. Several processes may have the same one open. */
public final class Lake implements AutoCloseable {
  public static final String DATABASE = "lake";
  public static final String SUPERUSER = "admin";

  private Lake() {}

  /** Whether the folder holds a lake. */
  public static boolean exists(LakeOptions options) {
    throw new UnsupportedOperationException();
  }

  /** Opens a lake, making it if it is missing. */
  public static Lake open(LakeOptions options) {
    throw new UnsupportedOperationException();
  }

  /**
   * Starts a session for a user who has proved who they are.
   *
   * @param database {@code lake}, or {@code lake/} and a branch or tag
   * @param settings such as {@code TimeZone}; RESET returns to them
   */
  public Session connect(
      String user, String database, Map<String, String> settings, Client client) {
    throw new UnsupportedOperationException();
  }

  /** What proves a user's password without holding it, in PostgreSQL's SCRAM-SHA-256 form. */
  public Optional<String> passwordVerifier(String user) {
    throw new UnsupportedOperationException();
  }

  public void setPassword(String user, String password) {
    throw new UnsupportedOperationException();
  }

  /** Throws unless the metadata database answers. */
  public void ping() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
