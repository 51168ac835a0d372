package dev.tarn.files.load;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.convert.Conversion;
import dev.tarn.files.convert.Evidence;
import dev.tarn.files.read.Field;
import dev.tarn.files.read.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Plans a load into columns that the table already has. */
final class ExistingTablePlanner {
  private final DuckSession session;
  private final LoadTarget target;
  private final LoadOptions options;
  private final List<LoadTarget.Slot> slots;
  private final List<Column> columns;
  private final List<String> remarks = new ArrayList<>();

  private ExistingTablePlanner(DuckSession session, LoadTarget target, LoadOptions options) {
    this.session = session;
    this.target = target;
    this.options = options;
    this.slots = target.slots().orElseThrow();
    this.columns = slots.stream().map(LoadTarget.Slot::column).toList();
  }

  static Plan plan(
      DuckSession session,
      List<Part> parts,
      LoadTarget target,
      LoadOptions options,
      boolean whole) {
    return new ExistingTablePlanner(session, target, options).plan(parts, whole);
  }

  private Plan plan(List<Part> parts, boolean whole) {
    return new Plan(
        columns,
        parts.stream().map(part -> branch(part, whole)).toList(),
        remarks,
        target.fileColumn());
  }

  private Plan.Branch branch(Part part, boolean whole) {
    List<Optional<String>> names = Matching.toColumns(part, columns, target.fileColumn());
    IntPredicate isMargin = i -> names.get(i).isEmpty() && mayStayOut(part.fields().get(i));
    IntPredicate wanted =
        i ->
            isMargin.test(i)
                || names
                    .get(i)
                    .filter(name -> Conversion.needsProfile(part.fields().get(i), typeOf(name)))
                    .isPresent();
    Survey survey =
        whole
            ? Survey.ofWhole(session, part, wanted, isMargin)
            : Survey.ofSample(session, part, wanted);
    List<Evidence> evidence = survey.evidence(options, i -> names.get(i).orElse(""));
    List<String> checks = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      boolean mayIgnore =
          options.ignoreUnknownColumns() && names.stream().anyMatch(Optional::isPresent);
      if (names.get(i).isPresent()
          || mayIgnore
          || Matching.isFileName(part.fields().get(i), target.fileColumn())) {
        continue;
      } else if (!isMargin.test(i) || !evidence.get(i).profile().isEmpty()) {
        throw unknown(part, i);
      }
      checks.add(Conversion.requireBlank(i));
    }
    List<Plan.Value> values =
        slots.stream()
            .filter(slot -> names.contains(Optional.of(slot.column().name())))
            .map(slot -> value(slot, names, evidence))
            .toList();
    List<String> absent =
        columns.stream()
            .map(Column::name)
            .filter(name -> !names.contains(Optional.of(name)))
            .toList();
    if (!absent.isEmpty() && !names.isEmpty()) {
      remarks.add(
          part.label()
              + " lacks these columns, which take their defaults: "
              + String.join(", ", absent));
    }
    return new Plan.Branch(part, values, checks);
  }

  /** Whether a field needs no column while it has no value, and so no type either. */
  private boolean mayStayOut(Field field) {
    return target.growth() == LoadTarget.Growth.ALWAYS
        ? NewTablePlanner.isGuessed(field)
        : field.name().isEmpty() && field.kind() == Field.Kind.TEXT;
  }

  private Plan.Value value(
      LoadTarget.Slot slot, List<Optional<String>> names, List<Evidence> evidence) {
    Column column = slot.column();
    int i = names.indexOf(Optional.of(column.name()));

    Evidence field = evidence.get(i);
    if (Conversion.dropsZeros(column.type())) {
      field
          .profile()
          .zeroPadded()
          .ifPresent(
              value ->
                  remarks.add(
                      field.place()
                          + " is "
                          + column.type().sqlName()
                          + ", so \""
                          + value
                          + "\" loses its leading zeros"));
    }
    try {
      return new Plan.Value(slot, i, field, Conversion.sql(i, field, column.type(), false));
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.AMBIGUOUS_DATA) {
        throw failure;
      }
      throw new TarnException(failure.code(), "%s: %s", field.place(), failure.getMessage())
          .causedBy(failure);
    }
  }

  private SqlType typeOf(String name) {
    return columns.stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow()
        .type();
  }

  private TarnException unknown(Part part, int field) {
    String name = part.fields().get(field).name();
    return new TarnException(
            ErrorCode.UNDEFINED_COLUMN,
            "%s has %s, which table \"%s\" does not take",
            part.label(),
            name.isEmpty()
                ? "values in its unnamed column " + (field + 1)
                : "a column \"" + name + "\"",
            target.name())
        .withDetail(
            "The columns to fill are: %s.",
            columns.stream().map(Column::name).collect(joining(", ")))
        .withHint(
            "Leave such columns out with %s. If the first row is data, say --no-header (in COPY: header false).",
            LoadOptions.spelled("ignore_unknown_columns", ""));
  }
}
