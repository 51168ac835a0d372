package dev.tarn.server.pgwire;

import java.util.Map;

/** What a client wants of a new connection. */
sealed interface Startup {
  /** To stop another connection's query. */
  record Cancel(Roster.CancelKey key) implements Startup {}

  /** To have a session. */
  record Login(String user, String database, Map<String, String> settings) implements Startup {}
}
