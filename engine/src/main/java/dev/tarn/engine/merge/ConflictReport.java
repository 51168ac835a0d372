package dev.tarn.engine.merge;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.engine.audit.Effects;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import dev.tarn.table.merge.Merge;
import dev.tarn.table.merge.MergeConflict;
import dev.tarn.table.merge.Step;
import dev.tarn.table.schema.TableColumn;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A merge's conflicts, as far as the user may know them. Rows are counted and sampled through the
 * gate.
 */
final class ConflictReport {
  static final List<Column> COLUMNS =
      List.of(
          new Column("object", SqlType.Simple.TEXT),
          new Column("kind", SqlType.Simple.TEXT),
          new Column("count", SqlType.Simple.BIGINT),
          new Column("sample_keys", SqlType.Simple.TEXT),
          new Column("detail", SqlType.Simple.TEXT));

  private static final int SAMPLES = 5;
  private static final int LONGEST_VALUE = 60;
  private static final int MOST_IN_AN_ERROR = 10;

  private final Context context;
  private final Merge merge;
  private final boolean showsBase;
  private final List<MergeConflict> conflicts;

  /** Whatever is absent is hidden from the user, or does not apply. */
  private record Line(
      MergeConflict conflict,
      Optional<String> object,
      Optional<Long> count,
      Optional<String> samples,
      String detail) {
    String title() {
      String noun = conflict.object().kind().noun();
      return object.map(name -> noun + " " + name).orElse("a " + noun + " that you may not know");
    }
  }

  /**
   * The rows of a row conflict are the base's, which the user may see only if {@code showsBase}.
   */
  ConflictReport(Context context, Merge merge, boolean showsBase) {
    this.showsBase = showsBase;
    this.context = context;
    this.merge = merge;
    this.conflicts = merge.conflicts();
  }

  List<List<@Nullable Object>> rows() {
    return conflicts.stream()
        .map(this::line)
        .sorted(
            Comparator.comparing((Line line) -> line.object().orElse(""))
                .thenComparing(line -> line.conflict().kind()))
        .map(
            line ->
                Arrays.<@Nullable Object>asList(
                    line.object().orElse(null),
                    line.conflict().kind().word(),
                    line.count().orElse(null),
                    line.samples().orElse(null),
                    line.detail()))
        .toList();
  }

  /** {@code deed} completes "could not". */
  TarnException failure(String deed) {
    List<Line> lines = conflicts.stream().limit(MOST_IN_AN_ERROR).map(this::line).toList();
    int more = conflicts.size() - lines.size();
    MergeConflict.Kind gravest =
        conflicts.stream().map(MergeConflict::kind).min(Comparator.naturalOrder()).orElseThrow();
    return new TarnException(
            gravest.code(),
            "could not %s: %s%s",
            deed,
            lines.stream().map(ConflictReport::summary).collect(joining(", ")),
            more == 0 ? "" : ", and " + more + " more")
        .withDetail(
            "%s",
            lines.stream()
                .map(
                    line ->
                        "In "
                            + line.title()
                            + line.samples().map(keys -> ", at " + keys).orElse("")
                            + ": "
                            + line.detail()
                            + ".")
                .collect(joining("\n")))
        .withHint("Nothing has changed. DRY RUN lists all conflicts.");
  }

  private static String summary(Line line) {
    long count = line.count().orElse(1L);
    return "%s%s conflict%s in %s"
        .formatted(
            line.count().isPresent() && line.conflict().rows().isPresent() ? count + " " : "a ",
            line.conflict().kind().word(),
            count == 1 ? "" : "s",
            line.title());
  }

  private Line line(MergeConflict conflict) {
    Entry object = conflict.object();
    if (!context.rights().mayKnow(object)) {
      return new Line(
          conflict, Optional.empty(), Optional.empty(), Optional.empty(), "its owner can see more");
    }
    String detail =
        conflict
            .other()
            .map(
                other ->
                    conflict
                        .what()
                        .replace(
                            MergeConflict.OTHER,
                            context.rights().mayKnow(other)
                                ? other.kind().noun() + " " + nameOf(other)
                                : "another user's " + other.kind().noun()))
            .orElse(conflict.what());
    Line plain =
        new Line(
            conflict,
            Optional.of(nameOf(object)),
            Optional.of(1L).filter(unused -> conflict.rows().isEmpty()),
            Optional.empty(),
            detail);
    return conflict
        .rows()
        .filter(rows -> mayShow(conflict, rows))
        .map(rows -> sampled(plain, rows))
        .orElse(plain);
  }

  /** A row that the user sees may be a duplicate of a hidden one, whose key it would tell. */
  private boolean mayShow(MergeConflict conflict, Table rows) {
    return Stream.of(conflict.object(), rows.entry())
            .allMatch(entry -> context.rights().holdsOnAnyColumn(Privilege.SELECT, entry))
        && (showsBase || conflict.kind() != MergeConflict.Kind.ROW)
        && !(conflict.kind() == MergeConflict.Kind.DUPLICATE_KEY
            && Restriction.of(context, rows).rows().isOn());
  }

  private String nameOf(Entry entry) {
    Optional<Entry> schema =
        entry.kind() == Entry.Kind.SCHEMA
            ? Optional.empty()
            : context
                .transaction()
                .namespace()
                .entry(entry.parent())
                .or(
                    () ->
                        merge.steps().stream()
                            .map(Step::after)
                            .filter(step -> step.id().equals(entry.parent()))
                            .findAny());
    return Effects.qualified(schema.map(Entry::name), entry.name());
  }

  /** Rows that a policy hides are neither shown nor counted. */
  private Line sampled(Line line, Table rows) {
    context.noteRead(line.conflict().object());
    Set<Integer> key = line.conflict().key();
    List<TableColumn> columns =
        rows.definition().columns().stream()
            .filter(
                column ->
                    (key.isEmpty() || key.contains(column.id()))
                        && !(column.type() instanceof SqlType.Other)
                        && context.rights().holds(Privilege.SELECT, rows.entry(), column.id()))
            .toList();
    try (Pipeline pipeline = new Pipeline(context)) {
      Restriction restriction = Restriction.of(context, rows);
      String visible =
          pipeline.shown(
              pipeline.target(rows).name(),
              restriction,
              restriction.rows().isOn()
                  ? restriction.rows().using(Policy.Action.SELECT)
                  : RowCondition.always());
      List<String> names =
          columns.stream().map(column -> Quoting.identifier(column.name())).toList();
      String values =
          names.stream()
              .map(
                  name ->
                      "coalesce(left(CAST("
                          + name
                          + " AS VARCHAR), "
                          + LONGEST_VALUE
                          + "), 'NULL')")
              .collect(
                  joining(
                      ", ", "concat_ws(', ', NULL::VARCHAR" + (names.isEmpty() ? "" : ", "), ")"));
      List<Map.Entry<Long, String>> first =
          pipeline
              .session()
              .list(
                  pipeline.opened(
                      "SELECT (SELECT count(*) FROM %1$s), %2$s FROM %1$s ORDER BY %3$s LIMIT %4$d"
                          .formatted(
                              visible,
                              values,
                              key.isEmpty() || names.isEmpty() ? "2" : String.join(", ", names),
                              SAMPLES)),
                  row -> Map.entry(row.getLong(1), row.getString(2)));
      String samples =
          columns.stream()
                  .map(column -> Quoting.identifierIfNeeded(column.name()))
                  .collect(joining(", ", "(", ")="))
              + first.stream()
                  .map(row -> "(" + row.getValue() + ")")
                  .distinct()
                  .collect(joining(", "));
      return new Line(
          line.conflict(),
          line.object(),
          first.stream().findFirst().map(Map.Entry::getKey),
          Optional.of(samples).filter(unused -> !first.isEmpty() && !columns.isEmpty()),
          line.detail());
    }
  }
}
