package dev.tarn.interop;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a table should hold, worked out without any engine. Its first column is a unique id. */
final class Model {
  private final List<String> columns;
  private final Map<Integer, Map<String, Object>> rows = new TreeMap<>();

  Model(String... columns) {
    this.columns = new ArrayList<>(List.of(columns));
  }

  Model copy() {
    Model copy = new Model(columns.toArray(String[]::new));
    rows.forEach((id, row) -> copy.rows.put(id, new HashMap<>(row)));
    return copy;
  }

  void put(int id, Object... others) {
    Map<String, Object> row = new HashMap<>(Map.of(columns.get(0), id));
    for (int i = 1; i < columns.size(); i++) {
      row.put(columns.get(i), others[i - 1]);
    }
    rows.put(id, row);
  }

  void set(int id, String column, Object value) {
    rows.get(id).put(column, value);
  }

  void delete(int... ids) {
    Arrays.stream(ids).forEach(id -> assertThat(rows.remove(id)).isNotNull());
  }

  void addColumn(String name) {
    columns.add(name);
  }

  void dropColumn(String name) {
    columns.remove(name);
    rows.values().forEach(row -> row.remove(name));
  }

  void renameColumn(String from, String to) {
    columns.set(columns.indexOf(from), to);
    rows.values().forEach(row -> row.put(to, row.remove(from)));
  }

  List<String> rows() {
    return rows.values().stream()
        .map(row -> columns.stream().map(row::get).map(String::valueOf).collect(joining("|")))
        .toList();
  }
}
