package dev.tarn.catalog.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.PostgresUrl;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.postgresql.Driver;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** A schema of a PostgreSQL database, which any number of nodes can share. */
public final class PostgresStore implements Store {
  private static final int DEFAULT_PORT = 5432;
  private static final Pattern TEXT = Pattern.compile("\\bTEXT\\b");

  /** "tarn" in ASCII. With the schema's oid, it is the key of the lake's advisory lock. */
  private static final int LOCK_CLASS = 0x7461726e;

  private static final String SCHEMA =
      "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

  // Every statement seeks by an index. Left to its statistics, the planner would scan a table that
  // is small today, and a prepared statement would go on scanning it as it grows.
  private static final String PLANS =
      """
      SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off;
      SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
      SET max_parallel_workers_per_gather = 0; SET plan_cache_mode = force_generic_plan
      """;

  // Documents are compressed under the lock, and the default method is many times slower.
  private static final String COMPRESSION =
      "SELECT set_config(name, 'lz4', false) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals);";

  // Stronger settings stay. Setting even those pins them against a reload of the configuration.
  private static final String DURABILITY =
      """
      SELECT set_config('synchronous_commit',
               coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false),
             current_setting('server_encoding'), current_schema()
      """;

  private final String jdbcUrl;
  private final Properties properties;
  private final String description;
  private final Duration stall;

  /** A writer that holds the lock and sends nothing for as long as {@code stall} loses it. */
  public PostgresStore(String text, Map<String, String> environment, Duration stall) {
    PostgresUrl url = PostgresUrl.parse(text, DEFAULT_PORT, environment);
    this.stall = stall;
    properties = url.jdbcProperties();
    properties.putIfAbsent(
        "user", environment.getOrDefault("PGUSER", System.getProperty("user.name")));
    String database = url.database().orElse(properties.getProperty("user"));
    jdbcUrl = url.jdbcUrl(database);
    description = "postgresql://" + url.hosts() + "/" + database;
    properties.putIfAbsent("ApplicationName", "tarn");
    properties.putIfAbsent("connectTimeout", "5");
    properties.setProperty("socketTimeout", "20");
    properties.setProperty("socketFactory", TimedSockets.class.getName());
    properties.setProperty("tcpKeepAlive", "true");
    // A standby may lag behind what another node has acknowledged.
    properties.setProperty("targetServerType", "primary");
    properties.setProperty("hostRecheckSeconds", "0");
    // The detail of a failed statement quotes its row, which may hold a password verifier.
    properties.setProperty("logServerErrorDetail", "false");
    properties.setProperty("prepareThreshold", "2");
    properties.setProperty("preparedStatementCacheQueries", "128");
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection = requireNonNull(new Driver().connect(jdbcUrl, properties));
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "SET statement_timeout = 0; SET lock_timeout = %d; SET idle_in_transaction_session_timeout = %d; "
                  .formatted(stall.toMillis() / 2, stall.toMillis())
              + COMPRESSION
              + PLANS);
      ResultSet row = statement.executeQuery(DURABILITY);
      row.next();
      if (!row.getString(2).equals("UTF8")) {
        throw unfit("its encoding is " + row.getString(2) + ", and Tarn needs UTF8");
      } else if (row.getString(3) == null) {
        throw unfit("no schema on its search_path exists and is open to this user");
      }
      return connection;
    } catch (SQLException | RuntimeException failure) {
      connection.close();
      throw failure;
    }
  }

  private StoreException unfit(String reason) {
    return new StoreException(this, Fault.of(ErrorCode.WRONG_STATE, reason));
  }

  // Unlike a row's lock, this one queues its waiters fairly, and exists before the lake does. Each
  // statement after it sees all that the last holder committed.
  @Override
  public List<String> begin() {
    return List.of(
        "BEGIN ISOLATION LEVEL READ COMMITTED",
        "SELECT pg_advisory_xact_lock(" + LOCK_CLASS + ", " + SCHEMA + "::int)");
  }

  @Override
  public boolean writesBesideLock() {
    return true;
  }

  @Override
  public boolean pipelines() {
    return true;
  }

  @Override
  public String adapt(String definition) {
    return TEXT.matcher(definition).replaceAll("TEXT COLLATE \"C\"");
  }

  @Override
  public String relations() {
    return "SELECT relname FROM pg_class WHERE relnamespace = " + SCHEMA;
  }

  @Override
  public Optional<String> damage() {
    return Optional.empty();
  }

  // The idle timeout does not cover a writer that froze in the middle of a message.
  @Override
  public Optional<String> evictStalledWriter() {
    return Optional.of(
        """
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND usename = session_user AND wait_event_type = 'Client'
          AND state_change < clock_timestamp() - interval '%d milliseconds'
          AND pid IN (SELECT pid FROM pg_locks
                      WHERE locktype = 'advisory' AND granted AND classid = %d AND objid = %s)
        """
            .formatted(stall.toMillis(), LOCK_CLASS, SCHEMA));
  }

  @Override
  public Fault explain(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "XX000");
    String reason = reason(failure);
    return switch (state) {
      case "40001", "40P01", "55P03" -> Fault.busy();
      // Shutting down, starting up, full, made a standby, or it ended a session for its silence.
      case "57P01", "57P02", "57P03", "57P05", "53300", "25006", "25P03", "25P04" ->
          Fault.unreachable(reason);
      // What keeps the node out says nothing about the login of the node's own client.
      case "28000", "28P01", "3D000", "08004" -> Fault.of(ErrorCode.CONNECTION_FAILURE, reason);
      case "53100" -> Fault.of(ErrorCode.DISK_FULL, "its disk is full");
      case "54000" -> Fault.of(ErrorCode.LIMIT_EXCEEDED, reason);
      default ->
          state.startsWith("08") ? Fault.unreachable(reason) : Fault.of(ErrorCode.IO_ERROR, reason);
    };
  }

  private static String reason(SQLException failure) {
    ServerErrorMessage reply =
        failure instanceof PSQLException known ? known.getServerErrorMessage() : null;
    Throwable cause = failure.getCause();
    if (reply != null) {
      return String.valueOf(reply.getMessage());
    } else if (cause instanceof UnknownHostException) {
      return "unknown host";
    } else if (cause instanceof SocketTimeoutException) {
      return "it does not answer";
    } else if (cause instanceof SocketException || cause instanceof EOFException) {
      return requireNonNullElse(cause.getMessage(), "it closed the connection");
    }
    return String.valueOf(failure.getMessage());
  }

  @Override
  public List<String> forBulk() {
    return List.of("SET idle_in_transaction_session_timeout = 0", "SET enable_seqscan = on");
  }

  @Override
  public String birthmark(UnaryOperator<String> query) {
    return query.apply(
        "SELECT oid || '/' || 'lake'::regclass::oid FROM pg_database WHERE datname = current_database()");
  }
}
