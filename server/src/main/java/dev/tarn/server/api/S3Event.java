package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells a pipe of the objects that an event of S3 or MinIO names. Only their names are taken from
 * it: the pipe asks the store for the rest.
 */
final class S3Event {
  static final List<String> FIELDS = List.of("Records", "detail", "Event");

  private S3Event() {}

  static Reply deliver(Call call) {
    String objects =
        objectsIn(call.body().json()).stream().map(Quoting::literal).collect(joining(", "));
    call.caller()
        .run(
            "ALTER PIPE "
                + Quoting.identifier(storable(call.name()))
                + " REFRESH FILES ("
                + objects
                + ")");
    return Reply.NO_CONTENT;
  }

  private static List<String> objectsIn(JsonNode event) {
    List<String> objects = new ArrayList<>();
    if (event.path("Records").isArray()) {
      for (JsonNode record : event.get("Records")) {
        // MinIO puts "s3:" before the name.
        if (text(record, "/eventName").matches("(s3:)?ObjectCreated:.*")) {
          objects.add(
              url(text(record, "/s3/bucket/name"), decoded(text(record, "/s3/object/key"))));
        }
      }
    } else if (event.has("detail")) {
      if (text(event, "/detail-type").equals("Object Created")) {
        readings(text(event, "/detail/object/key"))
            .forEach(key -> objects.add(url(text(event, "/detail/bucket/name"), key)));
      }
    } else if (!event.path("Event").asText().equals("s3:TestEvent")) {
      throw new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "the body is not an S3 event")
          .withHint(
              "Send what S3 or MinIO sends, with \"Records\", or an event of EventBridge, with \"detail\".");
    }
    return objects;
  }

  /**
   * EventBridge's key is tried as it is and decoded, since a name under which nothing exists does
   * no harm.
   */
  private static List<String> readings(String key) {
    try {
      return List.of(key, decoded(key));
    } catch (TarnException notEncoded) {
      return List.of(key);
    }
  }

  /** A key is encoded as a form's value is, with a plus sign for a space. */
  private static String decoded(String key) {
    return PercentEncoding.decode(key.replace("+", "%20"));
  }

  private static String url(String bucket, String key) {
    return storable("s3://" + bucket + "/" + key);
  }

  private static String storable(String name) {
    if (name.indexOf('\0') >= 0 || !UTF_8.newEncoder().canEncode(name)) {
      throw new TarnException(
          ErrorCode.INVALID_ENCODING, "a name has a zero character, or half a surrogate pair");
    }
    return name;
  }

  private static String text(JsonNode node, String pointer) {
    JsonNode value = node.at(pointer);
    if (!value.isTextual()) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "the event has no text at \"%s\"",
          pointer.substring(1).replace('/', '.'));
    }
    return value.asText();
  }
}
