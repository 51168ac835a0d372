package dev.tarn.testing;

import static java.util.stream.Collectors.toCollection;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The statements or commands of a page of the docs, which a test must play to its end. */
public final class Guide {
  private final List<String> unplayed;

  /** Takes the page's SQL. */
  public Guide(String page) throws IOException {
    this(page, "sql", ";\n");
  }

  private Guide(String page, String language, String separator) throws IOException {
    unplayed =
        Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Path.of(System.getProperty("tarn.root"), "docs", page)))
            .results()
            .flatMap(block -> Stream.of(block.group(1).split(separator)))
            .collect(toCollection(ArrayList::new));
  }

  /** Takes the page's shell commands. */
  public static Guide ofCommands(String page) throws IOException {
    return new Guide(page, "sh", "\n");
  }

  /** Takes the first that begins with these words, and that has not been played. */
  public String next(String beginning) {
    String statement =
        unplayed.stream()
            .filter(each -> each.startsWith(beginning))
            .findFirst()
            .orElseThrow(() -> new AssertionError("the guide has no further " + beginning));
    unplayed.remove(statement);
    return statement;
  }

  public List<String> unplayed() {
    return List.copyOf(unplayed);
  }
}
