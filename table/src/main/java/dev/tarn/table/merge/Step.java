package dev.tarn.table.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.View;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;

/** What a merge does to one object of the target. */
public final class Step {
  /** What becomes of the object's content, from least to most. */
  public enum Content {
    SAME,
    ROWS,
    /** Its definition changes, and perhaps its rows. */
    DEFINITION,
    /** The source's version takes its place, or is its first here. */
    WHOLE
  }

  /**
   * A change of content, and how it is made.
   *
   * @param columns a table's merged schema, if that may differ from the target's
   * @param view a view's merged definition, if it changes
   * @param rows a table's changed rows
   */
  record Edit(
      Content content,
      Optional<Schema> columns,
      Optional<View> view,
      Optional<Replay> rows,
      Consumer<Transaction> action) {
    static final Edit NONE =
        new Edit(
            Content.SAME, Optional.empty(), Optional.empty(), Optional.empty(), transaction -> {});

    static Edit of(Content content, Consumer<Transaction> action) {
      return new Edit(content, Optional.empty(), Optional.empty(), Optional.empty(), action);
    }

    Edit with(Schema schema) {
      return new Edit(content, Optional.of(schema), view, rows, action);
    }

    Edit with(View merged) {
      return new Edit(content, columns, Optional.of(merged), rows, action);
    }

    Edit with(Replay replay) {
      return new Edit(content, columns, view, Optional.of(replay), action);
    }
  }

  private final Optional<Entry> before;
  private final Entry after;
  private final Edit edit;

  Step(Optional<Entry> before, Entry after, Edit edit) {
    this.before = before;
    this.after = after;
    this.edit = edit;
  }

  /** The target's live entry. */
  public Optional<Entry> before() {
    return before;
  }

  /** The object's new name, or its tombstone. */
  public Entry after() {
    return after;
  }

  public Content content() {
    return edit.content();
  }

  public boolean renames() {
    return before.filter(entry -> !entry.isNamed(after.parent(), after.name())).isPresent();
  }

  /** The target's table with just the rows that it loses, unless it loses none or is replaced. */
  public Optional<Table> removedRows() {
    return edit.rows().map(Replay::removed).filter(rows -> !rows.isEmpty()).map(RowSet::asTable);
  }

  Edit edit() {
    return edit;
  }

  void applyTo(Transaction transaction) {
    if (before.isPresent()) {
      transaction.update(after);
    }
    edit.action().accept(transaction);
  }
}
