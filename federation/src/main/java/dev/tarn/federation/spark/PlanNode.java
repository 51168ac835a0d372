package dev.tarn.federation.spark;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A line of Spark's EXPLAIN, with those below it.
 *
 * @param text all after its name
 * @param inner its subqueries, or what a command holds
 */
record PlanNode(String name, String text, List<PlanNode> children, List<PlanNode> inner) {
  private static final String BEGINNING = "\n== Analyzed Logical Plan ==\n";
  private static final String END = "\n== Optimized Logical Plan ==\n";
  private static final Pattern LINE = Pattern.compile("\n((?:[: ]  )*+[:+]- )");
  private static final Pattern NAME = Pattern.compile("\\w*");
  private static final int INDENT = 3;

  /**
   * The plan says something that cannot be taken apart, as a string with half a bracket makes it.
   */
  static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private record Placed(PlanNode node, int depth) {}

  /** The analyzed plan of a command, which has no line for columns of its own. */
  static PlanNode analyzedIn(String explained) {
    int start = explained.indexOf(BEGINNING);
    int end = explained.indexOf(END);
    if (start < 0
        || end < start
        || explained.lastIndexOf(BEGINNING) != start
        || explained.lastIndexOf(END) != end) {
      throw new Unreadable();
    }
    String plan = explained.substring(start + BEGINNING.length(), end).strip();
    Deque<Placed> open = new ArrayDeque<>();
    Matcher line = LINE.matcher(plan);
    for (int from = 0, depth = 0; ; from = line.end(), depth = line.group(1).length() / INDENT) {
      boolean more = line.find();
      PlanNode node = of(plan.substring(from, more ? line.start() : plan.length()));
      while (!open.isEmpty() && open.getFirst().depth() >= depth) {
        open.pop();
      }
      if (!open.isEmpty()) {
        Placed parent = open.getFirst();
        (depth == parent.depth() + 1 ? parent.node().children() : parent.node().inner()).add(node);
      }
      open.push(new Placed(node, depth));
      if (!more) {
        return open.getLast().node();
      }
    }
  }

  private static PlanNode of(String line) {
    String name = NAME.matcher(line).results().findFirst().orElseThrow().group();
    return new PlanNode(
        name, line.substring(name.length()).strip(), new ArrayList<>(), new ArrayList<>());
  }

  Stream<PlanNode> all() {
    return Stream.concat(
        Stream.of(this), Stream.concat(children.stream(), inner.stream()).flatMap(PlanNode::all));
  }

  /** What stands between the commas of its text. */
  List<String> arguments() {
    return split(text);
  }

  /** What stands between the commas of a list in square brackets. */
  static List<String> items(String list) {
    if (!list.startsWith("[") || !list.endsWith("]")) {
      throw new Unreadable();
    }
    return list.length() == 2 ? List.of() : split(list.substring(1, list.length() - 1));
  }

  private static List<String> split(String text) {
    List<String> pieces = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < text.length() && depth >= 0; i++) {
      char character = text.charAt(i);
      depth +=
          character == '(' || character == '[' ? 1 : character == ')' || character == ']' ? -1 : 0;
      if (depth == 0 && text.startsWith(", ", i)) {
        pieces.add(text.substring(start, i));
        start = i + 2;
      }
    }
    if (depth != 0) {
      throw new Unreadable();
    }
    pieces.add(text.substring(start));
    return pieces;
  }
}
