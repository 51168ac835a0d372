package dev.tarn.engine.named;

import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Excerpts;
import dev.tarn.duck.RowStore;
import dev.tarn.duck.Rows;
import dev.tarn.engine.sharing.Entitlement;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A declared cursor: a query's rows, and a place among them. */
public final class Cursor implements AutoCloseable {
  private final String name;
  private final Options options;
  private final RowStore rows;
  private final Cancellation query;
  private final Optional<Entitlement> entitlement;

  /**
   * The number of the row that it is on, from 1. It is 0 before the first, and one too many after
   * the last.
   */
  private long position;

  private boolean pastEnd;
  private boolean usable = true;
  private @Nullable Walk latest;

  /** The words of its DECLARE. */
  public record Options(boolean binary, boolean scroll, boolean hold) {}

  /** Some rows of the store's batch. */
  private record Span(int first, int count) {}

  Cursor(
      String name,
      Options options,
      RowStore rows,
      Cancellation query,
      Optional<Entitlement> entitlement) {
    this.entitlement = entitlement;
    this.name = name;
    this.options = options;
    this.rows = rows;
    this.query = query;
  }

  public Options options() {
    return options;
  }

  public List<Column> columns() {
    return rows.columns();
  }

  /** The cursor moves as the rows are read. {@code statement} stops that, and the query with it. */
  Rows fetch(Motion motion, Cancellation statement) {
    Walk walk = begin(motion, statement);
    return new Excerpts(rows.columns(), rows.schema()) {
      @Override
      public boolean next() {
        Optional<Span> span = walk.step(statement);
        span.ifPresent(some -> show(rows.batch(), some.first(), some.count()));
        return span.isPresent();
      }
    };
  }

  /** Returns the number of rows that a fetch would have given. */
  long move(Motion motion, Cancellation statement) {
    if (motion.equals(Motion.STAY)) {
      settle(statement);
      return isOnRow() ? 1 : 0;
    }
    return begin(motion, statement).finish(statement);
  }

  private boolean isOnRow() {
    return position > 0 && !pastEnd;
  }

  private void settle(Cancellation statement) {
    requireUsable();
    if (latest != null) {
      // Where a FETCH leaves the cursor does not depend on how much of it the client has read.
      latest.overtaken = latest.finish(statement) > 0;
      latest = null;
    }
  }

  private Walk begin(Motion motion, Cancellation statement) {
    entitlement.ifPresent(Entitlement::require);
    settle(statement);
    long count = motion.count();
    latest =
        switch (motion.kind()) {
          case FORWARD -> new Walk(true, count);
          case BACKWARD -> {
            requireScroll();
            yield new Walk(false, count);
          }
          case RELATIVE ->
              count == 0 && !isOnRow() ? new Walk(true, 0) : onto(position + count, count <= 0);
          case ABSOLUTE ->
              count < 0
                  ? onto(countFromEnd(count, statement), true)
                  : onto(count, position > 0 && count <= position);
        };
    return latest;
  }

  private long countFromEnd(long count, Cancellation statement) {
    requireScroll();
    return reading(statement, rows::readToEnd) + 1 + count;
  }

  private Walk onto(long row, boolean backward) {
    if (backward) {
      requireScroll();
    }
    position = Math.max(0, row - 1);
    pastEnd = false;
    return new Walk(true, row > 0 ? 1 : 0);
  }

  private void requireScroll() {
    if (!options.scroll()) {
      throw new TarnException(ErrorCode.WRONG_STATE, "cursor can only scan forward")
          .withHint("Declare it with SCROLL option to enable backward scan.");
    }
  }

  private void requireUsable() {
    if (!usable) {
      throw new TarnException(ErrorCode.WRONG_STATE, "portal \"%s\" cannot be run", name)
          .withDetail("The cursor has failed, or has been closed.");
    }
  }

  private <T> T reading(Cancellation statement, Supplier<T> read) {
    try {
      return statement.during(
          () -> query.cancel(ErrorCode.CANCELED, "canceling the cursor's query"), read);
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  /** One motion, done piece by piece. */
  private final class Walk {
    private final boolean forward;
    private long left;
    private boolean overtaken;

    Walk(boolean forward, long count) {
      this.forward = forward;
      this.left = count;
    }

    Optional<Span> step(Cancellation statement) {
      if (overtaken) {
        throw new TarnException(
            ErrorCode.WRONG_STATE,
            "cursor \"%s\" has moved on before this FETCH was read to its end",
            name);
      } else if (left == 0) {
        return Optional.empty();
      }
      requireUsable();
      long index = forward ? position : position - 2;
      if (!reading(statement, () -> rows.seek(index))) {
        position = forward ? rows.readToEnd() + 1 : 0;
        pastEnd = forward;
        left = 0;
        return Optional.empty();
      }
      int first = (int) (index - rows.first());
      int count = forward ? (int) Math.min(left, rows.batch().getRowCount() - first) : 1;
      position = index + count;
      pastEnd = false;
      left -= count;
      return Optional.of(new Span(first, count));
    }

    long finish(Cancellation statement) {
      long passed = 0;
      for (Optional<Span> span = step(statement); span.isPresent(); span = step(statement)) {
        passed += span.get().count();
      }
      return passed;
    }
  }

  @Override
  public void close() {
    if (usable) {
      usable = false;
      rows.close();
    }
  }
}
