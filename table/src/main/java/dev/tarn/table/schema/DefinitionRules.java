package dev.tarn.table.schema;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;

/** What no table's definition may hold. */
public final class DefinitionRules {
  /** The most columns of a table, nested fields included. */
  private static final int MAX_FIELDS = 10_000;

  private DefinitionRules() {}

  static void refuseDowngrade(int from, int to) {
    if (to < from) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "a table cannot go back from format version %d to %d", from, to);
    }
  }

  /** The engine, like Spark and Trino, cannot tell apart names that differ only in case. */
  static void checkNames(List<Column> columns) {
    Map<String, String> seen = new HashMap<>();
    for (Column column : columns) {
      String other = seen.put(column.name().toLowerCase(Locale.ROOT), column.name());
      if (other != null) {
        throw other.equals(column.name())
            ? new TarnException(ErrorCode.DUPLICATE_COLUMN, "column \"%s\" already exists", other)
            : new TarnException(
                ErrorCode.DUPLICATE_COLUMN,
                "columns \"%s\" and \"%s\" differ only in case",
                other,
                column.name());
      }
      if (column.name().toLowerCase(Locale.ROOT).startsWith("__tarn")
          || List.of("_row_id", "_last_updated_sequence_number")
              .contains(column.name().toLowerCase(Locale.ROOT))) {
        throw new TarnException(
            ErrorCode.RESERVED_NAME, "the column name \"%s\" is reserved", column.name());
      }
      checkNames(column.type());
    }
  }

  private static void checkNames(SqlType type) {
    if (type instanceof SqlType.Struct struct && !struct.fields().get(0).name().isEmpty()) {
      checkNames(struct.fields());
    } else {
      IcebergTypes.parts(type).forEach(DefinitionRules::checkNames);
    }
  }

  static void checkSize(Schema schema) {
    if (schema.idToName().size() > MAX_FIELDS) {
      throw new TarnException(
          ErrorCode.TOO_MANY_COLUMNS,
          "a table can have at most %d columns, nested fields included",
          MAX_FIELDS);
    }
  }

  /**
   * The definition of a table that another engine made. Throws if Tarn could not list its columns.
   */
  public static Definition admitted(TableMetadata metadata) {
    checkSize(metadata.schema());
    for (String name : metadata.schema().idToName().values()) {
      if (name.toLowerCase(Locale.ROOT).startsWith("__tarn")) {
        throw new TarnException(
            ErrorCode.RESERVED_NAME, "the column name \"%s\" is reserved", name);
      }
    }
    return Definition.of(metadata);
  }

  /**
   * Tarn's properties of columns that another engine has dropped, retyped or given another default.
   */
  public static Set<String> outdated(TableMetadata before, TableMetadata after, boolean replaced) {
    Set<String> outdated = new HashSet<>();
    for (int id : before.schema().idToName().keySet()) {
      Types.NestedField old = before.schema().findField(id);
      Types.NestedField now = after.schema().findField(id);
      boolean retyped = replaced || now == null || now.type().typeId() != old.type().typeId();
      if (retyped) {
        outdated.add(IcebergTypes.DECLARED + id);
      }
      if (replaced || now == null) {
        outdated.add(Fills.PREFIX + id);
      }
      if (replaced || now == null || !Objects.equals(old.writeDefault(), now.writeDefault())) {
        outdated.add(Definition.DEFAULT + id);
      }
    }
    outdated.retainAll(after.properties().keySet());
    return outdated;
  }

  /** Passes on the library's own refusals, which name their cause well. */
  static TableMetadata checked(Supplier<TableMetadata> change) {
    try {
      return change.get();
    } catch (IllegalArgumentException | ValidationException refusal) {
      throw new TarnException(
              ErrorCode.INVALID_TABLE_DEFINITION,
              "Iceberg does not allow this: %s",
              refusal.getMessage())
          .causedBy(refusal);
    }
  }
}
