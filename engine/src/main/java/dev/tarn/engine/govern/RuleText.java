package dev.tarn.engine.govern;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.table.View;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The expression of a policy or a mask. Its names were resolved when it was made, so it follows
 * renames, and nothing that a user defines can stand in for them.
 *
 * @param table the name that its table had; empty for a label's rule
 * @param columns the names that the columns which it reads had, by field id
 * @param fields the same for the fields of the structs among them
 * @param relations what the tables of its subqueries stood for
 */
public record RuleText(
    String sql,
    String table,
    Map<Integer, String> columns,
    Map<Integer, String> fields,
    Map<List<String>, View.Binding> relations) {
  /** The name for the masked or labelled value. */
  public static final String VALUE = "value";

  private static final ObjectMapper JSON = new ObjectMapper();

  /** The stored form is the JSON of this record. */
  private record Stored(
      String sql,
      String table,
      Map<Integer, String> columns,
      Map<Integer, String> fields,
      List<StoredRelation> relations) {}

  private record StoredRelation(
      List<String> name,
      long object,
      String schema,
      Map<Integer, String> columns,
      List<String> used) {}

  public static RuleText decode(String text) {
    try {
      Stored stored = JSON.readValue(text, Stored.class);
      Map<List<String>, View.Binding> relations = new LinkedHashMap<>();
      stored
          .relations()
          .forEach(
              each ->
                  relations.put(
                      each.name(),
                      new View.Binding(
                          new ObjectId(each.object()),
                          each.schema(),
                          each.columns(),
                          Set.copyOf(each.used()))));
      return new RuleText(
          stored.sql(), stored.table(), stored.columns(), stored.fields(), relations);
    } catch (JsonProcessingException failure) {
      throw new TarnException(ErrorCode.DAMAGED_DATA, "a stored policy or mask cannot be read")
          .causedBy(failure);
    }
  }

  public String encode() {
    List<StoredRelation> stored = new ArrayList<>();
    relations.forEach(
        (name, binding) ->
            stored.add(
                new StoredRelation(
                    name,
                    binding.object().value(),
                    binding.schema(),
                    binding.columns(),
                    binding.used().stream().sorted().toList())));
    return JSON.<JsonNode>valueToTree(new Stored(sql, table, columns, fields, stored)).toString();
  }

  public List<Token> tokens() {
    return Fragment.of(sql).tokens();
  }

  /** The ids of its columns, and of those of their fields whose names it has. */
  Stream<Integer> fieldsRead() {
    return Stream.concat(
        columns.keySet().stream(),
        fields.entrySet().stream()
            .filter(
                field ->
                    tokens().stream()
                        .anyMatch(token -> token.text().equalsIgnoreCase(field.getValue())))
            .map(Map.Entry::getKey));
  }

  Stream<ObjectId> reads() {
    return relations.values().stream().map(View.Binding::object);
  }

  /**
   * The rule for another table, whose columns take the place of these where {@code ids} finds one.
   */
  RuleText movedTo(Function<Integer, Optional<Integer>> ids) {
    Map<Integer, String> moved = new LinkedHashMap<>();
    columns.forEach((id, name) -> moved.put(ids.apply(id).orElse(-Math.abs(id)), name));
    return new RuleText(sql, table, moved, Map.of(), relations);
  }

  /** The rule for a relation with these columns, among which it finds its own by name. */
  public RuleText byNameAmong(List<TableColumn> others) {
    return movedTo(
        id ->
            others.stream()
                .filter(other -> other.name().equals(columns.get(id)))
                .map(TableColumn::id)
                .findAny());
  }
}
