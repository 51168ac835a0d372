package dev.tarn.engine.diff;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.duck.tree.BranchCall;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.audit.Effects;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.SchemaName;
import dev.tarn.table.changes.ChangeColumns;
import dev.tarn.table.merge.ObjectDifference;
import dev.tarn.table.merge.RowDifference;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The rows of {@code branch_diff}. An object that a filter rules out by its name is not read. */
public final class BranchDiff {
  /** No table's column can have a reserved name. */
  private static final ChangeColumns COUNTED =
      new ChangeColumns("branch_diff", Optional.empty(), "__tarn_change");

  private record Counts(long added, long removed) {
    static final Counts NONE = new Counts(0, 0);
  }

  private record Line(
      ObjectDifference object, String change, Optional<Counts> counts, boolean redefined) {}

  private BranchDiff() {}

  /** {@code compared} is asked only if the query runs. */
  public static Declaration<?, ?> of(Context context, Supplier<Compared> compared) {
    return Declaration.nested(
            SchemaName.SYS,
            BranchCall.Kind.BRANCH_DIFF.function(),
            0,
            lake -> known(context.rights(), compared.get().comparison().differences()),
            object -> line(context, object).stream().toList())
        .key(
            "table_name",
            TEXT,
            object -> isSchema(object) ? Optional.empty() : object.latest().name())
        .column("change", TEXT, Line::change)
        .column("rows_added", BIGINT, line -> line.counts().map(Counts::added))
        .column("rows_removed", BIGINT, line -> line.counts().map(Counts::removed))
        .key("schema_name", TEXT, ObjectDifference::latestSchema)
        .key("kind", TEXT, object -> object.latest().kind().noun())
        .column("old_name", TEXT, line -> oldName(line.object()))
        .column("definition_changed", BOOLEAN, Line::redefined);
  }

  private static boolean isSchema(ObjectDifference object) {
    return object.latest().kind() == Entry.Kind.SCHEMA;
  }

  private static Stream<ObjectDifference> known(Rights rights, List<ObjectDifference> objects) {
    Set<Entry> known =
        Set.copyOf(
            rights.known(objects.stream().flatMap(object -> object.entries().stream()).toList()));
    return objects.stream()
        .filter(object -> known.containsAll(object.entries()))
        .sorted(
            Comparator.comparing(ObjectDifference::latestSchema)
                .thenComparing(object -> isSchema(object) ? "" : object.latest().name()));
  }

  private static Optional<String> oldName(ObjectDifference object) {
    return object
        .before()
        .filter(unused -> object.isRenamed())
        .map(
            before ->
                before.parent().equals(object.latest().parent())
                    ? before.name()
                    : Effects.qualified(object.earlierSchema(), before.name()));
  }

  private static Optional<Line> line(Context context, ObjectDifference object) {
    Optional<Counts> counts =
        object.latest().kind() == Entry.Kind.TABLE ? count(context, object) : Optional.empty();
    boolean redefined = object.isRedefined();
    return change(object, redefined || !counts.orElse(Counts.NONE).equals(Counts.NONE))
        .map(change -> new Line(object, change, counts, redefined));
  }

  private static Optional<String> change(ObjectDifference object, boolean inContent) {
    if (object.before().isEmpty()) {
      return Optional.of("created");
    } else if (object.after().isEmpty()) {
      return Optional.of("dropped");
    } else if (inContent) {
      return Optional.of("changed");
    }
    return object.isRenamed() ? Optional.of("renamed") : Optional.empty();
  }

  /** What {@code table_diff} would give the user, unless it would refuse them. */
  private static Optional<Counts> count(Context context, ObjectDifference object) {
    Rights rights = context.rights();
    if (!object.entries().stream()
        .allMatch(entry -> rights.holdsOnAnyColumn(Privilege.SELECT, entry))) {
      return Optional.empty();
    }
    RowDifference rows = object.rows();
    if (Compared.isBeyondRules(context, rows)) {
      return Optional.empty();
    }
    context.noteRead(object.latest());
    Restriction restriction = Restriction.of(context, rows.table());
    if (restriction.isNone() && rights.holds(Privilege.SELECT, object.latest())) {
      return Optional.of(new Counts(rows.countAdded(), rows.countRemoved()));
    }
    try (Pipeline pipeline = new Pipeline(context)) {
      String sql =
          "SELECT count(*) FILTER (%1$s > 0), count(*) FILTER (%1$s < 0) FROM %2$s"
              .formatted(COUNTED.sign(), pipeline.shown(rows.changes(COUNTED), restriction));
      return pipeline
          .session()
          .list(pipeline.opened(sql), row -> new Counts(row.getLong(1), row.getLong(2)))
          .stream()
          .findAny();
    }
  }
}
