package dev.tarn.files.load;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.files.ColumnNames;
import dev.tarn.files.read.Field;
import dev.tarn.files.read.Part;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Decides which column each field of a file fills. */
final class Matching {
  private Matching() {}

  /** For each field, the name of its column in a new table. */
  static List<String> toNewColumns(Part part) {
    return ColumnNames.of(part.fields().stream().map(Field::name).toList());
  }

  /** Whether the file's own name takes this field's place. */
  static boolean isFileName(Field field, Optional<String> fileColumn) {
    return fileColumn.filter(field.name()::equalsIgnoreCase).isPresent();
  }

  /** For each field, the name of its column, if the table has one for it. */
  static List<Optional<String>> toColumns(
      Part part, List<Column> columns, Optional<String> fileColumn) {
    List<String> free = new ArrayList<>(columns.stream().map(Column::name).toList());
    List<Field> fields = part.fields();
    if (part.layout().positional()) {
      if (fields.size() != columns.size()) {
        throw new TarnException(
            ErrorCode.BAD_FILE_FORMAT,
            "%s has no header and %d fields, but there are %d columns to fill",
            part.label(),
            fields.size(),
            columns.size());
      }
      return free.stream().map(Optional::of).toList();
    }
    List<String> made = toNewColumns(part);
    List<Optional<String>> matched =
        new ArrayList<>(Collections.nCopies(fields.size(), Optional.empty()));
    // Closer matches go first, so that "Name" and "name" each find their own column.
    List<BiPredicate<Integer, String>> rules =
        List.of(
            (i, column) -> fields.get(i).name().equals(column),
            (i, column) -> made.get(i).equals(column),
            (i, column) -> ColumnNames.essence(made.get(i)).equals(ColumnNames.essence(column)));
    for (BiPredicate<Integer, String> rule : rules) {
      for (int i = 0; i < fields.size(); i++) {
        int field = i;
        if (matched.get(i).isEmpty() && !isFileName(fields.get(i), fileColumn)) {
          matched.set(i, free.stream().filter(column -> rule.test(field, column)).findFirst());
          matched.get(i).ifPresent(free::remove);
        }
      }
    }
    return matched;
  }
}
