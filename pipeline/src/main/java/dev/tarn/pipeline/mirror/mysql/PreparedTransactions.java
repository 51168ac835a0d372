package dev.tarn.pipeline.mirror.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * XA transactions, whose rows are logged when they are prepared, and count only if a later
 * statement commits them. They wait here, in bounded memory.
 */
final class PreparedTransactions {
  private static final int MOST_BYTES = 32 << 20;

  private final Map<String, Prepared> byId = new HashMap<>();
  private @Nullable Prepared open;

  /** One transaction. Only what it does to followed tables is kept. */
  static final class Prepared {
    private final List<LogEvent> events = new ArrayList<>();
    private final Set<TableName> tables = new HashSet<>();
    private final Set<Long> followed = new HashSet<>();
    private long bytes;
    private boolean whole = true;

    /** Absent if they were too many, or some were rolled back. */
    Optional<List<LogEvent>> events() {
      return whole ? Optional.of(events) : Optional.empty();
    }

    Set<TableName> tables() {
      return tables;
    }
  }

  void begin() {
    open = new Prepared();
  }

  boolean isOpen() {
    return open != null;
  }

  /** Takes a table's description or its rows. */
  void add(LogEvent event, Predicate<TableName> isFollowed) {
    Prepared transaction = requireNonNull(open);
    long number = event.body().number(6);
    if (event.kind() == LogEvent.Kind.TABLE_MAP) {
      TableName name = TableMap.name(event.body().ahead(8));
      if (isFollowed.test(name)) {
        transaction.tables.add(name);
        transaction.followed.add(number);
      }
    }
    if (transaction.whole && transaction.followed.contains(number)) {
      transaction.events.add(event);
      transaction.bytes += event.data().length;
      if (transaction.bytes + byId.values().stream().mapToLong(other -> other.bytes).sum()
          > MOST_BYTES) {
        spoil();
      }
    }
  }

  /** Gives up the rows of the open transaction, if there is one. */
  void spoil() {
    if (open != null) {
      open.whole = false;
      open.events.clear();
      open.bytes = 0;
    }
  }

  /** Ends the open transaction with its event, and returns it if that also commits it. */
  Optional<Prepared> prepare(LogEvent event) {
    Prepared transaction = requireNonNull(open);
    open = null;
    Bytes body = event.body();
    boolean onePhase = body.count(1) != 0;
    long format = body.number(4);
    int global = body.count(4);
    int branch = body.count(4);
    if (!onePhase) {
      HexFormat hex = HexFormat.of();
      byId.put(
          "x"
              + hex.formatHex(body.take(global))
              + ",x"
              + hex.formatHex(body.take(branch))
              + ","
              + format,
          transaction);
    }
    return onePhase ? Optional.of(transaction) : Optional.empty();
  }

  /**
   * Of the id that a statement spells as {@code X'…',X'…',1}. Absent if it was prepared before the
   * feed began.
   */
  Optional<Prepared> remove(Words id) {
    return Optional.ofNullable(
        byId.remove(
            id.rest().stream().map(Words.Word::text).collect(joining()).toLowerCase(Locale.ROOT)));
  }

  void abandon() {
    open = null;
  }
}
