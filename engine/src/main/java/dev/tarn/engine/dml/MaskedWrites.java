package dev.tarn.engine.dml;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.RuleRow;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.govern.Spots;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.TableRead;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Keeps masks out of the rows that a statement stores. Its query has built them from what the user
 * sees, so each masked column gets back its real value, but for the fields that were assigned.
 *
 * @param assigned the paths of the columns and fields that its updates give a value
 */
record MaskedWrites(
    Pipeline pipeline,
    Restriction restriction,
    TableRead target,
    Changes changes,
    Set<List<String>> assigned) {
  /** What must run once the rows are staged, in this order. */
  List<Runnable> steps() {
    List<TableColumn> masked =
        restriction.table().definition().columns().stream().filter(restriction::masks).toList();
    List<Runnable> steps = new ArrayList<>();
    masked.stream()
        .filter(column -> !within(List.of(column.name())).isEmpty())
        .map(this::refusingWriteBack)
        .forEach(steps::add);
    if (!masked.isEmpty()) {
      steps.add(() -> restore(masked));
    }
    return steps;
  }

  private List<List<String>> within(List<String> path) {
    return assigned.stream().filter(other -> startsWith(other, path)).toList();
  }

  private static boolean startsWith(List<String> path, List<String> start) {
    return path.size() >= start.size() && path.subList(0, start.size()).equals(start);
  }

  private void restore(List<TableColumn> masked) {
    String real =
        pipeline.opened(
            masked.stream()
                .map(column -> Quoting.identifier(column.name()) + " AS " + NewRows.name(column))
                .collect(joining(", ", "SELECT ", ", " + Scan.ROW + " FROM " + target.name())));
    String values =
        masked.stream()
            .map(
                column -> {
                  String name = NewRows.name(column);
                  return "%1$s = CASE WHEN %2$s = %3$s THEN %4$s ELSE stored.%1$s END"
                      .formatted(
                          name,
                          Changes.ACTION,
                          Changes.Action.UPDATE.sql(),
                          merged(
                              List.of(column.name()),
                              column.type(),
                              "staged." + name,
                              "stored." + name));
                })
            .collect(joining(", "));
    pipeline
        .session()
        .execute(
            "UPDATE "
                + changes.stage()
                + " staged SET "
                + values
                + " FROM ("
                + real
                + ") stored WHERE stored."
                + Scan.ROW
                + " = staged."
                + Scan.ROW);
  }

  private String merged(List<String> path, SqlType type, String staged, String stored) {
    if (assigned.contains(path) || within(path).isEmpty()) {
      return assigned.contains(path) ? staged : stored;
    }
    return Spots.parts(type).stream()
        .map(
            field ->
                Quoting.identifier(field.name())
                    + " := "
                    + merged(
                        Spots.below(path, field.name()),
                        field.type(),
                        Spots.fieldSql(staged, field.name()),
                        Spots.fieldSql(stored, field.name())))
        .collect(joining(", ", "struct_pack(", ")"));
  }

  /** A client that saves a row as it has read it would put the mask in place of the value. */
  private Runnable refusingWriteBack(TableColumn column) {
    List<String> same = new ArrayList<>(List.of("false"));
    for (List<String> path : within(List.of(column.name()))) {
      restriction.masks().keySet().stream()
          .filter(mask -> startsWith(mask, path) || startsWith(path, mask))
          .map(mask -> mask.size() > path.size() ? mask : path)
          .forEach(
              field ->
                  same.add(
                      fieldOf("staged." + NewRows.name(column), column, field)
                          + " IS NOT DISTINCT FROM "
                          + fieldOf("shown." + Quoting.identifier(column.name()), column, field)));
    }
    BooleanSupplier none =
        pipeline.none(
            "SELECT 1 FROM "
                + changes.stage()
                + " staged JOIN "
                + pipeline.shown(target.name(), restriction, RowCondition.always())
                + " shown USING ("
                + Scan.ROW
                + ")"
                + Changes.Action.UPDATE.where()
                + " AND ("
                + String.join(" OR ", same)
                + ")");
    return () -> {
      if (!none.getAsBoolean()) {
        throw refusal(restriction, column, "the new value is the one that its mask shows");
      }
    };
  }

  private String fieldOf(String sql, TableColumn column, List<String> path) {
    RuleRow.Value value =
        Spots.within(new RuleRow.Value(column.name(), column.type(), sql), path)
            .orElseThrow(
                () ->
                    refusal(
                        restriction,
                        column,
                        "a mask is on the elements of a list or a map within it"));
    // Storing a text may cut its trailing blanks.
    return value.type() instanceof SqlType.Varchar ? "rtrim(" + value.sql() + ")" : value.sql();
  }

  /** {@code why} follows a colon. */
  static TarnException refusal(Restriction restriction, TableColumn column, String why) {
    return new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "cannot write masked column \"%s\" of table \"%s\": %s",
            column.name(),
            restriction.table().entry().name(),
            why)
        .withHint("Leave the column out, and it keeps its real value.");
  }
}
