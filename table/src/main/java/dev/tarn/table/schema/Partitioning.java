package dev.tarn.table.schema;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;

/**
 * Makes a table's next partition spec. Iceberg's own update keeps neither the order of the fields
 * nor their names clear of columns and of earlier specs' fields.
 */
final class Partitioning {
  private final TableMetadata metadata;
  private final Set<String> taken = new HashSet<>();
  private final List<PartitionField> earlier;

  Partitioning(TableMetadata metadata) {
    this.metadata = metadata;

    this.earlier = metadata.specs().stream().flatMap(spec -> spec.fields().stream()).toList();
  }

  TableMetadata by(List<Term> terms) {
    ObjectNode json = JsonUtil.mapper().createObjectNode().put("spec-id", 0);
    ArrayNode fields = json.putArray("fields");
    int lastId = metadata.lastAssignedPartitionId();
    for (Term term : terms) {
      if (Collections.frequency(terms, term) > 1) {
        throw new TarnException(
            ErrorCode.INVALID_TABLE_DEFINITION,
            "the table would be partitioned by %s twice",
            term.sql());
      }
      String transform = term.function(metadata.schema()).toString();
      int source = Fields.require(metadata.schema(), term.path()).fieldId();
      // The spec asks that an equivalent field keep its id.
      Optional<PartitionField> same =
          earlier.stream()
              .filter(
                  field ->
                      field.sourceId() == source && field.transform().toString().equals(transform))
              .findFirst();
      int id = same.isPresent() ? same.get().fieldId() : ++lastId;
      fields
          .addObject()
          .put("name", name(term, source, id))
          .put("transform", transform)
          .put("source-id", source)
          .put("field-id", id);
    }
    return TableMetadata.buildFrom(metadata)
        .setDefaultPartitionSpec(PartitionSpecParser.fromJson(metadata.schema(), json))
        .build();
  }

  private String name(Term term, int source, int id) {
    boolean identity = term.transform() == Term.Transform.IDENTITY;
    String name =
        String.join(".", term.path())
            + (identity ? "" : "_" + term.transform().name().toLowerCase(Locale.ROOT))
            + (term.transform().takesWidth() ? "_" + term.width() : "");
    while (!isFree(name, id, identity ? OptionalInt.of(source) : OptionalInt.empty())) {
      name += "_" + id;
    }
    taken.add(name);
    return name;
  }

  private boolean isFree(String name, int id, OptionalInt ownColumn) {
    NestedField column = metadata.schema().findField(name);
    return !taken.contains(name)
        && (column == null || ownColumn.equals(OptionalInt.of(column.fieldId())))
        && earlier.stream().noneMatch(field -> field.name().equals(name) && field.fieldId() != id);
  }
}
