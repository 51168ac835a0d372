package dev.tarn.duck.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckOptions;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds what a query can use of each table, from its plan over empty tables. A plan without unused
 * columns does not serialize, so this has an instance of its own, and reads the plan's description.
 */
public final class Demands implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String STORED = "_stored";
  private static final Pattern COLUMN = Pattern.compile("(?s)c(\\d+)(\\W.*)?");
  private static final Set<String> LIMITS = Set.of("LIMIT", "STREAMING_LIMIT");
  private static final long CACHED_CHARACTERS = 4L << 20;

  private final Duck duck;
  private final Cache<Question, Map<String, Demand>> answers =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHED_CHARACTERS)
          .<Question, Map<String, Demand>>weigher((question, answer) -> question.weight())
          .build();

  private record Question(String sql, List<Planner.Relation> relations) {
    boolean mayHaveOffset() {
      return Stream.concat(
              Stream.of(sql), relations.stream().flatMap(relation -> relation.sql().stream()))
          .anyMatch(text -> text.toUpperCase(Locale.ROOT).contains("OFFSET"));
    }

    int weight() {
      return sql.length()
          + relations.stream()
              .mapToInt(
                  relation -> 50 * relation.columns().size() + relation.sql().orElse("").length())
              .sum();
    }
  }

  /** Starts the instance; {@code setUp} gives it the functions that queries call. */
  public Demands(DuckOptions options, Consumer<Duck> setUp) {
    duck = Duck.forPlanning(options, List.of("unused_columns", "cte_inlining"));
    setUp.accept(duck);
  }

  /**
   * By table. One that is absent may be needed whole.
   *
   * @param relations each after those that it reads
   */
  public Map<String, Demand> of(
      String sql, List<Planner.Relation> relations, Cancellation cancellation) {
    Places places = new Places(relations);
    Question question =
        new Question(
            places.of(sql),
            relations.stream()
                .map(
                    relation ->
                        new Planner.Relation(
                            places.of(relation.name()),
                            relation.columns(),
                            relation.sql().map(places::of)))
                .toList());
    Map<String, Demand> answer = answers.getIfPresent(question);
    if (answer == null) {
      answer = find(question, cancellation);
      answers.put(question, answer);
    }
    return answer.entrySet().stream()
        .collect(toMap(each -> places.nameAt(each.getKey()), Map.Entry::getValue));
  }

  private Map<String, Demand> find(Question question, Cancellation cancellation) {
    try (DuckSession session = duck.session(cancellation)) {
      question.relations().forEach(relation -> define(session, relation));
      String plan =
          session.list("EXPLAIN (FORMAT JSON) " + question.sql(), row -> row.getString(2)).get(0);
      Map<String, Demand> demands = new HashMap<>();
      JSON.readTree(plan).forEach(root -> collect(root, Long.MAX_VALUE, question, demands));
      return Map.copyOf(demands);
    } catch (JsonProcessingException | TarnException unplannable) {
      // If the query itself is at fault, running it will say so.
      cancellation.check();
      return Map.of();
    }
  }

  /**
   * A table's columns go by their places, so that no user's name is looked for in a plan's text.
   */
  private static void define(DuckSession session, Planner.Relation relation) {
    String view = "CREATE TEMP VIEW " + Quoting.identifier(relation.name());
    if (relation.sql().isPresent()) {
      session.execute(view + " AS " + relation.sql().get());
      return;
    }
    List<Column> columns = relation.columns();
    String table = Quoting.identifier(relation.name() + STORED);
    session.execute(
        IntStream.range(0, columns.size())
            .mapToObj(i -> "c" + i + " " + DuckTypes.sql(columns.get(i).type()))
            .collect(joining(", ", "CREATE TEMP TABLE " + table + " (", ")")));
    session.execute(
        columns.stream()
            .map(column -> Quoting.identifier(column.name()))
            .collect(joining(", ", view + " (", ") AS FROM " + table)));
  }

  /** {@code rows} is how many of this operator's rows the one above it takes at most. */
  private static void collect(
      JsonNode operator, long rows, Question question, Map<String, Demand> demands) {
    String name = operator.path("name").asText();
    JsonNode details = operator.path("extra_info");
    String table = details.path("Table").asText().replace("\"", "");
    for (Planner.Relation relation : question.relations()) {
      if (table.endsWith("." + relation.name() + STORED)) {
        boolean plain = name.equals("SEQ_SCAN") && !details.has("Filters");
        demands.merge(
            relation.name(),
            plain
                ? new Demand(columns(details.path("Projections"), relation), rows, true)
                : Demand.ALL,
            Demand::plus);
      }
    }
    long below =
        LIMITS.contains(name)
            ? limit(details, question)
            : name.equals("PROJECTION") ? rows : Long.MAX_VALUE;
    operator.path("children").forEach(child -> collect(child, below, question, demands));
  }

  /** A plan shows an offset only if it is a constant. */
  private static long limit(JsonNode details, Question question) {
    String limit = details.path("Limit").asText();
    String offset = details.path("Offset").asText(question.mayHaveOffset() ? "" : "0");
    return limit.matches("\\d{1,18}") && offset.matches("\\d{1,18}")
        ? Long.parseLong(limit) + Long.parseLong(offset)
        : Long.MAX_VALUE;
  }

  /** A plan lists several columns as an array, one as a text, and none as an empty text. */
  private static Optional<Set<String>> columns(JsonNode projections, Planner.Relation relation) {
    Set<String> names = new HashSet<>();
    if (projections.isTextual() && projections.asText().isEmpty()) {
      return Optional.of(names);
    }
    for (JsonNode projection : projections.isArray() ? projections : List.of(projections)) {
      Matcher column = COLUMN.matcher(projection.asText());
      if (!column.matches()) {
        return Optional.empty();
      }
      names.add(relation.columns().get(Integer.parseInt(column.group(1))).name());
    }
    return Optional.of(names);
  }

  @Override
  public void close() {
    duck.close();
  }
}
