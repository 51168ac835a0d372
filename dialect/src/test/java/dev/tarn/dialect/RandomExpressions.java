package dev.tarn.dialect;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes well-typed expressions over the columns of {@link AgainstPostgresTest}'s table. */
final class RandomExpressions {
  private static final Pattern HOLE = Pattern.compile("<([a-z]+)>");

  /** For each type, its forms. Those without a hole end the nesting. */
  private final Map<String, List<String>> forms = new TreeMap<>();

  private final Random random;

  RandomExpressions(long seed) {
    random = new Random(seed);
    for (String line : AllowList.resource("corpus/grammar.txt")) {
      int colon = line.indexOf(": ");
      forms.put(line.substring(0, colon), List.of(line.substring(colon + 2).split(" ; ", -1)));
    }
  }

  String next() {
    return of(pick(List.copyOf(forms.keySet())), 1 + random.nextInt(3));
  }

  private String of(String type, int depth) {
    String form =
        pick(
            forms.get(type).stream()
                .filter(candidate -> HOLE.matcher(candidate).find() == depth > 0)
                .toList());
    return "("
        + HOLE.matcher(form)
            .replaceAll(hole -> Matcher.quoteReplacement(of(hole.group(1), random.nextInt(depth))))
        + ")";
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
