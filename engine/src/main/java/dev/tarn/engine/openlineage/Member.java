package dev.tarn.engine.openlineage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A part of an event's JSON, which knows its path, so that a fault in it can be named. */
record Member(String path, JsonNode node) {
  private static final int MAX_TEXT = 4096;

  boolean isAbsent() {
    return node.isMissingNode() || node.isNull();
  }

  Member get(String key) {
    if (!isAbsent() && !node.isObject()) {
      throw fault("must be an object");
    }
    return new Member(path.isEmpty() ? key : path + "." + key, node.path(key));
  }

  /** None if it is absent. */
  List<String> keys() {
    if (!isAbsent() && !node.isObject()) {
      throw fault("must be an object");
    }
    return node.propertyStream().map(Map.Entry::getKey).toList();
  }

  /** None if it is absent. */
  List<Member> items() {
    if (!isAbsent() && !node.isArray()) {
      throw fault("must be an array");
    }
    return IntStream.range(0, node.size())
        .mapToObj(i -> new Member(path + "[" + i + "]", node.get(i)))
        .toList();
  }

  String text() {
    if (isAbsent()) {
      throw fault("is missing");
    } else if (!node.isTextual()) {
      throw fault("must be a string");
    } else if (node.asText().length() > MAX_TEXT) {
      throw fault("is longer than " + MAX_TEXT + " characters");
    } else if (node.asText().indexOf('\0') >= 0) {
      throw fault("holds a NUL character");
    }
    return node.asText();
  }

  Optional<String> optionalText() {
    return isAbsent() ? Optional.empty() : Optional.of(text());
  }

  TarnException fault(String what) {
    return new TarnException(
        ErrorCode.INVALID_PARAMETER_VALUE,
        "%s %s",
        path.isEmpty() ? "the event" : "the event's " + path,
        what);
  }
}
