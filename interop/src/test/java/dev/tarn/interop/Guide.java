package dev.tarn.interop;

import static java.util.stream.Collectors.toCollection;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The SQL of a page of the docs, which a test must play to its end. */
final class Guide {
  private static final Pattern BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);

  private final List<String> unplayed;

  Guide(String page) throws IOException {
    unplayed =
        BLOCK
            .matcher(Files.readString(Child.MODULE.resolve("../docs").resolve(page)))
            .results()
            .flatMap(block -> Stream.of(block.group(1).split(";\n")))
            .collect(toCollection(ArrayList::new));
  }

  /** Takes the first statement that begins with these words, and that has not been played. */
  String next(String beginning) {
    String statement =
        unplayed.stream()
            .filter(each -> each.startsWith(beginning))
            .findFirst()
            .orElseThrow(() -> new AssertionError("the guide has no further " + beginning));
    unplayed.remove(statement);
    return statement;
  }

  List<String> unplayed() {
    return List.copyOf(unplayed);
  }
}
