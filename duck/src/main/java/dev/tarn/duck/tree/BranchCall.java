package dev.tarn.duck.tree;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A call of a function that looks at branches, in a FROM clause.
 *
 * @param versions the target and then the source, or just the source
 */
public record BranchCall(Kind kind, List<TimeTravel> versions) {
  /** The functions. */
  public enum Kind {
    BRANCH_DIFF(
        2, 2, "two versions", "branch_diff('main', 'etl') lists what etl would bring to main."),
    TABLE_DIFF(
        3,
        3,
        "two versions and a table's name",
        "table_diff('main', 'etl', 't') gives the rows of t that etl would bring to main."),
    BRANCH_LOG(
        1,
        2,
        "one or two versions",
        "branch_log('etl') lists its commits, and branch_log('main', 'etl') those that main lacks.");

    private final int fewest;
    private final int most;
    private final String takes;
    private final String example;

    Kind(int fewest, int most, String takes, String example) {
      this.fewest = fewest;
      this.most = most;
      this.takes = takes;
      this.example = example;
    }

    static Optional<Kind> named(List<String> path) {
      return Stream.of(values()).filter(kind -> path.equals(List.of(kind.function()))).findAny();
    }

    /** Its name in SQL. */
    public String function() {
      return name().toLowerCase(Locale.ROOT);
    }

    Signature signature() {
      return new Signature(function(), fewest, most, takes, example);
    }
  }
}
