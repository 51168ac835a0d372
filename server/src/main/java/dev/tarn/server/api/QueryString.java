package dev.tarn.server.api;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The parameters of a URL. A misspelt one is refused, since it may be the guard of a change. */
record QueryString(Map<String, String> values) {
  static QueryString parse(String query, List<String> known) {
    Map<String, String> values = new HashMap<>();
    for (String pair : query.replace('+', ' ').split("&", -1)) {
      if (pair.isEmpty()) {
        continue;
      }
      String[] parts = pair.split("=", 2);
      String name = PercentEncoding.decode(parts[0]);
      if (!known.contains(name)) {
        throw new TarnException(
                ErrorCode.INVALID_PARAMETER_VALUE, "unknown query parameter \"%s\"", name)
            .withHint(
                "This request takes %s.", known.isEmpty() ? "none" : String.join(", ", known));
      } else if (parts.length == 1 || parts[1].isEmpty()) {
        throw invalid(name, "has no value");
      } else if (values.put(name, PercentEncoding.decode(parts[1])) != null) {
        throw invalid(name, "is given twice");
      }
    }
    return new QueryString(values);
  }

  Optional<String> text(String name) {
    return Optional.ofNullable(values.get(name));
  }

  String required(String name) {
    return text(name).orElseThrow(() -> invalid(name, "is missing"));
  }

  Optional<Long> number(String name, long least, long most) {
    return text(name)
        .map(
            text -> {
              if (text.matches(Page.NUMBER)) {
                long number = Long.parseLong(text);
                if (least <= number && number <= most) {
                  return number;
                }
              }
              throw invalid(name, "must be a whole number from " + least + " to " + most);
            });
  }

  static TarnException invalid(String name, String fault) {
    return new TarnException(
        ErrorCode.INVALID_PARAMETER_VALUE, "query parameter \"%s\" %s", name, fault);
  }
}
