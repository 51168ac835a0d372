package dev.tarn.federation.spark;

import dev.tarn.federation.spark.SparkText.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What the clauses of a MERGE put where, which Spark's plan leaves out. */
final class Assignments {
  private final List<Assignment> assignments = new ArrayList<>();
  private boolean byName;

  private record Assignment(List<Word> target, List<Word> value) {}

  Assignments(SparkText statement) {
    for (List<Word> clause : split(statement.words(), "when")) {
      List<List<Word>> halves = split(clause, "then");
      List<Word> action = halves.get(halves.size() - 1);
      if (halves.size() < 2 || action.size() < 2) {
        continue;
      }
      if (action.get(action.size() - 1).is("*")) {
        byName = true;
      } else if (action.get(0).is("update")) {
        split(action.subList(2, action.size()), ",").forEach(this::addUpdate);
      } else if (action.get(0).is("insert")) {
        addInsert(split(action.subList(1, action.size()), "values"));
      }
    }
  }

  private void addUpdate(List<Word> words) {
    List<Word> target = split(words, "=").get(0);
    assignments.add(new Assignment(target, words.subList(target.size(), words.size())));
  }

  private void addInsert(List<List<Word>> halves) {
    List<List<Word>> targets = inParentheses(halves.get(0));
    List<List<Word>> values = inParentheses(halves.get(halves.size() - 1));
    if (targets.size() != values.size()) {
      throw new PlanNode.Unreadable();
    }
    IntStream.range(0, targets.size())
        .forEach(i -> assignments.add(new Assignment(targets.get(i), values.get(i))));
  }

  /** Whether a column of the source or of the target may end up in the column of this name. */
  boolean joins(String column, ColumnFlows.Output value) {
    return (byName && value.isNamed(column))
        || assignments.stream()
            .anyMatch(
                assignment ->
                    assignment.target().stream()
                            .anyMatch(word -> word.text().equalsIgnoreCase(column))
                        && assignment.value().stream()
                            .anyMatch(word -> value.isNamed(word.text())));
  }

  private static List<List<Word>> inParentheses(List<Word> words) {
    if (words.size() < 2) {
      throw new PlanNode.Unreadable();
    }
    return split(words.subList(1, words.size() - 1), ",");
  }

  /** At each separator outside brackets and CASE. */
  private static List<List<Word>> split(List<Word> words, String separator) {
    List<List<Word>> pieces = new ArrayList<>();
    int brackets = 0;
    int cases = 0;
    int start = 0;
    for (int i = 0; i < words.size(); i++) {
      Word word = words.get(i);
      brackets += word.is("(") || word.is("[") ? 1 : word.is(")") || word.is("]") ? -1 : 0;
      cases += word.is("case") ? 1 : word.is("end") && cases > 0 ? -1 : 0;
      if (brackets == 0 && cases == 0 && word.is(separator)) {
        pieces.add(words.subList(start, i));
        start = i + 1;
      }
    }
    pieces.add(words.subList(start, words.size()));
    return pieces;
  }
}
