package dev.tarn.engine.govern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.dialect.Dialect;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.Lake;
import dev.tarn.engine.property.Dice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Calls of every function that a query may use, over the columns of {@link TwoLakes}. */
final class FunctionCalls {
  /** An overload. {@code kind} is as in {@code duckdb_functions()}. */
  record Signature(String name, String kind, List<String> parameters) {}

  private static final Pattern DECLARED =
      Pattern.compile("(?m)^(\\S[^(\\n]*)\\(([^\\n]*?)\\) -> (setof )?(.*)");

  /** Values that parameters need, such as a unit or a format. */
  private static final List<String> TEXTS =
      List.of(
          "'year'", "'a'", "'$.a'", "'%Y'", "'sum'", "'UTC'", "'hex'", "'YYYY'", "'ASC'", "'UTF8'");

  private final Dice dice;
  private final List<String> chosen;

  FunctionCalls(Dice dice) throws IOException {
    this.chosen =
        Files.readAllLines(Path.of("src/test/resources/function-calls.txt")).stream()
            .filter(line -> !line.startsWith("-- "))
            .toList();
    this.dice = dice;
  }

  /** By name: DuckDB's overloads of what the allow-list has, and the dialect's own. */
  static Map<String, List<Signature>> all(Lake lake) throws IOException {
    String listed = resource("duckdb-functions.txt");
    Set<String> allowed =
        Stream.of(listed.split("\n\\["))
            .filter(
                section ->
                    section.startsWith("functions]") || section.startsWith("table functions]"))
            .flatMap(section -> section.lines().skip(1))
            .filter(line -> !line.startsWith("-- "))
            .flatMap(line -> Stream.of(line.split(" ")))
            .filter(name -> !name.isEmpty())
            .collect(toSet());
    List<Signature> signatures = new ArrayList<>();
    try (DuckSession session = lake.resources().duck().session()) {
      signatures.addAll(
          session.list(
              "SELECT function_name, function_type, coalesce(array_to_string(list_transform(parameter_types || [varargs], lambda t: coalesce(t, '?')), ';'), '') FROM duckdb_functions() ORDER BY ALL",
              row ->
                  new Signature(
                      row.getString(1),
                      row.getString(2),
                      Stream.of(row.getString(3).replaceFirst(";?\\?$", "").split(";"))
                          .filter(type -> !type.isEmpty())
                          .toList())));
    }
    signatures.removeIf(signature -> !allowed.contains(signature.name()));
    DECLARED
        .matcher(resource("functions.txt").replace("\n    ", " ").replaceAll("(?m)^-- .*", ""))
        .results()
        .forEach(
            line -> {
              List<String> parameters =
                  Stream.of(line.group(2).split(", "))
                      .filter(type -> !type.isEmpty())
                      .map(
                          type ->
                              type.replaceFirst("=.*", "")
                                  .replaceFirst(".* ", "")
                                  .replace("...", ""))
                      .toList();
              Stream.of(line.group(1).strip().split(", "))
                  .forEach(
                      name ->
                          signatures.add(
                              new Signature(
                                  name,
                                  line.group(3) != null
                                      ? "table"
                                      : line.group(4).contains("{$") ? "aggregate" : "scalar",
                                  parameters)));
            });
    Map<String, List<Signature>> byName =
        signatures.stream().collect(groupingBy(Signature::name, TreeMap::new, Collectors.toList()));
    assertThat(byName.keySet()).containsAll(allowed);
    return byName;
  }

  private static String resource(String name) throws IOException {
    try (InputStream text = Dialect.class.getResourceAsStream(name)) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }

  /**
   * Conditions that convert each column to each other type, or meet a value of it. Many do not
   * bind.
   */
  static List<String> conversions() {
    List<String> tests = new ArrayList<>();
    for (TwoLakes.Kind from : TwoLakes.KINDS) {
      for (TwoLakes.Kind to : TwoLakes.KINDS) {
        String constant = "(" + to.plain().get(0) + ")::" + to.type();
        Stream.of(
                "@::" + to.type() + " IS NULL",
                "@ > " + to.name(),
                "@ IN (" + constant + ", NULL)",
                "coalesce(@, " + constant + ") IS NULL")
            .forEach(test -> tests.add(test.replace("@", from.name())));
      }
      Stream.of(
              "@ = ANY (li)",
              "@ < ALL (lf)",
              "@ = ANY (ls)",
              "@[i] IS NULL",
              "@[i:b] IS NULL",
              "@.a IS NULL",
              "@ > 1e-30",
              "@ BETWEEN 0.00000000000000000000001 AND n",
              "ARRAY[@, n] IS NULL",
              "(@, n) < (n, @)",
              "@ COLLATE nocase > 'a'",
              "extract(year FROM @) = 2020",
              "@ IN (SELECT ts FROM visible)",
              "@ IN (SELECT n / 3 FROM visible)")
          .forEach(test -> tests.add(test.replace("@", from.name())));
    }
    return tests;
  }

  /** A query with a hole for its table, in which the call decides which rows pass. */
  String query(Signature signature) {
    // A filter of one column goes furthest down, so the other arguments are often constants.
    int column = dice.oneIn(3) ? -1 : dice.below(Math.max(1, signature.parameters().size()));
    List<String> arguments =
        IntStream.range(0, signature.parameters().size())
            .mapToObj(i -> argument(signature.parameters().get(i), column < 0 || column == i))
            .map(value -> signature.name().contains("sleep") ? value + " / 1e6" : value)
            .toList();
    String call =
        signature.name().matches("\\w+")
            ? "\"" + signature.name() + "\"(" + String.join(", ", arguments) + ")"
            : arguments.size() == 1
                ? "(" + signature.name() + " " + arguments.get(0) + ")"
                : "(" + String.join(" " + signature.name() + " ", arguments) + ")";
    return query(signature.kind(), call);
  }

  /** The query of a function's line in {@code function-calls.txt}, if it has one. */
  Optional<String> chosenQuery(String name) {
    return chosen.stream()
        .map(line -> line.split(" : ", 2))
        .filter(line -> List.of(line[0].split(" ")).contains(name))
        .findAny()
        .map(
            line -> {
              String[] words = line[1].replace("@", name).split(" ", 2);
              String kind =
                  Map.of("of", "aggregate", "over", "window", "from", "table").get(words[0]);
              return kind == null
                  ? query("scalar", "(" + String.join(" ", words) + ")")
                  : query(kind, words[1]);
            });
  }

  private String query(String kind, String call) {
    return switch (kind) {
      case "aggregate" ->
          "SELECT tenant FROM TABLE GROUP BY tenant HAVING " + call + " IS NOT NULL";
      case "window" ->
          "SELECT tenant FROM TABLE QUALIFY " + call + " OVER (ORDER BY id) IS NOT NULL";
      case "table" -> "SELECT tenant FROM TABLE WHERE EXISTS (SELECT 1 FROM " + call + ")";
      default ->
          "SELECT tenant FROM TABLE WHERE "
              + dice.pick(
                  call + " IS NOT NULL",
                  call + " IS NULL",
                  call + "::text > ''",
                  call + " = " + call);
    };
  }

  private String argument(String type, boolean fromColumn) {
    String name = type.toLowerCase(Locale.ROOT);
    if (name.equals("lambda")) {
      return dice.pick("lambda x: 1 / x > 0", "lambda x, z: x / z", "lambda x: x::int");
    } else if (name.equals("interval")) {
      return fromColumn ? "(i * interval '1 day')" : "interval '1 day'";
    } else if (name.equals("variant") || name.equals("bit") || name.equals("json")) {
      return argument(name.equals("bit") ? "text" : "jsonb", fromColumn) + "::" + name;
    }
    String chosen = dice.pick(columnsFor(name));
    TwoLakes.Kind kind =
        TwoLakes.KINDS.stream().filter(each -> each.name().equals(chosen)).findAny().orElseThrow();
    if (fromColumn) {
      return kind.name();
    }
    return kind.name().equals("s") && !dice.oneIn(3)
        ? dice.pick(TEXTS)
        : "(" + kind.plain().get(0) + ")::" + kind.type();
  }

  private static List<String> columnsFor(String type) {
    String columns;
    if (type.endsWith("]") || type.matches("array|outputs")) {
      columns =
          type.matches("(varchar|text).*")
              ? "ls"
              : type.matches("(double|float).*") ? "lf" : "li li ls";
    } else if (type.matches("varchar|text|i?regex")) {
      columns = "s";
    } else if (type.matches("u?(tiny|small)?int(eger)?|element")) {
      columns = "i";
    } else if (type.matches("u?(big|huge)int|bignum")) {
      columns = "b b i";
    } else {
      columns =
          switch (type.replaceFirst("\\(.*", "")) {
            case "double", "float", "float8", "real" -> "f";
            case "decimal", "numeric" -> "n";
            case "number" -> "i b f n";
            case "blob", "bytea" -> "y";
            case "date" -> "d";
            case "timestamp", "timestamp_ns", "timestamp_ms", "timestamp_s" -> "ts";
            case "timestamptz", "timestamp with time zone", "timestamptz_ns" -> "tz";
            case "time", "time with time zone", "time_ns" -> "t";
            case "boolean", "bool" -> "o";
            case "uuid" -> "u";
            case "jsonb", "anyjson" -> "j ja";
            case "map" -> "m";
            case "struct", "tuple" -> "r";
            default -> "i i s s li li f d j m r ls o";
          };
    }
    return List.of(columns.split(" "));
  }
}
