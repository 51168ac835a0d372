package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Excerpt;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.Utf8;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The fields of a request. One that is misspelt, null or of another type is refused, since it may
 * be the guard of a change.
 */
final class Body {
  static final int MAX_BYTES = 64 << 10;

  /** SQL reads no longer number as a commit's. */
  static final long MAX_COMMIT = 999_999_999_999_999_999L;

  private static final JsonMapper JSON =
      JsonMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private final JsonNode fields;

  private Body(JsonNode fields) {
    this.fields = fields;
  }

  /** If no field is known, there must be no body. */
  static Body read(InputStream in, List<String> known) {
    byte[] bytes = bounded(in);
    if (known.isEmpty()) {
      if (bytes.length > 0) {
        throw new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "this request takes no body")
            .withHint("Its parameters go in the query string.");
      }
      return new Body(JSON.createObjectNode());
    }
    JsonNode fields = parse(Utf8.decode(ByteBuffer.wrap(bytes)));
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      if (!known.contains(field.getKey())) {
        throw new TarnException(
                ErrorCode.INVALID_PARAMETER_VALUE, "unknown field \"%s\"", field.getKey())
            .withHint("This request takes %s.", String.join(", ", known));
      }
    }
    return new Body(fields);
  }

  /** Reads an object that may have any fields. */
  static Body readForeign(InputStream in) {
    return new Body(parse(Utf8.decode(ByteBuffer.wrap(bounded(in)))));
  }

  JsonNode json() {
    return fields;
  }

  private static byte[] bounded(InputStream in) {
    try {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new TarnException(
            ErrorCode.LIMIT_EXCEEDED, "the body is larger than %d bytes", MAX_BYTES);
      }
      return bytes;
    } catch (IOException cut) {
      throw new TarnException(ErrorCode.PROTOCOL_VIOLATION, "the body ended early");
    }
  }

  private static JsonNode parse(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      JsonNode value = JSON.readTree(parser);
      if (value == null || !value.isObject() || parser.nextToken() != null) {
        throw new TarnException(ErrorCode.INVALID_TEXT, "the body must be one JSON object");
      }
      return value;
    } catch (JsonProcessingException malformed) {
      throw new TarnException(ErrorCode.INVALID_TEXT, "the body is not valid JSON")
          .withDetail("%s", malformed.getOriginalMessage());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  String required(String name) {
    return text(name).orElseThrow(() -> invalid(name, "is missing"));
  }

  Optional<String> text(String name) {
    Optional<String> text =
        field(
                name,
                "a string that is not empty",
                value -> value.isTextual() && !value.asText().isEmpty())
            .map(JsonNode::asText);
    // JSON's escapes can spell what no text of SQL may hold.
    if (text.filter(value -> value.indexOf('\0') >= 0 || !UTF_8.newEncoder().canEncode(value))
        .isPresent()) {
      throw new TarnException(
          ErrorCode.INVALID_ENCODING,
          "field \"%s\" has a zero character, or half a surrogate pair",
          name);
    }
    return text;
  }

  Optional<Boolean> flag(String name) {
    return field(name, "true or false", JsonNode::isBoolean).map(JsonNode::asBoolean);
  }

  Optional<Long> commit(String name) {
    return field(name, "a commit's number", Body::isCommit).map(JsonNode::asLong);
  }

  /** The name of a branch or tag, or a commit's number, as text. */
  Optional<String> version(String name) {
    return fields.path(name).isTextual()
        ? text(name)
        : field(name, "a name or a commit's number", Body::isCommit).map(JsonNode::asText);
  }

  Optional<String> choice(String name, List<String> choices) {
    return field(
            name,
            choices.stream().collect(joining("\" or \"", "\"", "\"")),
            value -> value.isTextual() && choices.contains(value.asText()))
        .map(JsonNode::asText);
  }

  private static boolean isCommit(JsonNode value) {
    return value.isIntegralNumber()
        && value.canConvertToLong()
        && value.asLong() >= 0
        && value.asLong() <= MAX_COMMIT;
  }

  private Optional<JsonNode> field(String name, String expected, Predicate<JsonNode> fits) {
    JsonNode value = fields.get(name);
    if (value != null && !fits.test(value)) {
      throw invalid(name, "must be " + expected + ", not " + Excerpt.of(value.toString(), 80));
    }
    return Optional.ofNullable(value);
  }

  private static TarnException invalid(String name, String fault) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "field \"%s\" %s", name, fault);
  }
}
