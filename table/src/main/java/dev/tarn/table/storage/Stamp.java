package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Optional;
import org.apache.iceberg.util.JsonUtil;

/**
 * What a metadata file tells of its table beyond Iceberg's own fields, so that a lake can be
 * rebuilt from its warehouse. It is the file's first key and its first line, which other engines
 * ignore.
 *
 * @param writtenAt by the writer's own clock, which orders a table's files
 * @param tailSince identifies the tail that lay over the file, if one did
 * @param tailRemoval the last commit that had taken rows away through that tail, or {@link
 *     #THIS_COMMIT}
 */
public record Stamp(
    String schema,
    String table,
    boolean onMain,
    Instant writtenAt,
    Optional<Instant> tailSince,
    long tailRemoval) {
  /** Stands for the file's own commit, whose number is not known when it is written. */
  public static final long THIS_COMMIT = Long.MAX_VALUE;

  private static final String KEY = "tarn-stamp";
  private static final byte[] START = ("{\"" + KEY + "\":").getBytes(UTF_8);

  /** The first line is at most this long, since names are bounded. */
  static final int MOST_BYTES = 8 << 10;

  /** For a JSON object that has other keys. */
  public byte[] onto(byte[] json) {
    ObjectNode stamp =
        JsonNodeFactory.instance
            .objectNode()
            .put("schema", schema)
            .put("table", table)
            .put("main", onMain)
            .put("written-at", writtenAt.toString());
    tailSince.ifPresent(
        since -> stamp.put("tail-since", since.toString()).put("tail-removal", tailRemoval));
    ByteArrayOutputStream stamped = new ByteArrayOutputStream(json.length + 256);
    stamped.writeBytes(START);
    stamped.writeBytes((stamp + ",\n").getBytes(UTF_8));
    stamped.write(json, 1, json.length - 1);
    return stamped.toByteArray();
  }

  /** Takes the beginning of a metadata file's JSON. */
  static Optional<Stamp> of(byte[] json) {
    int end = endIn(json);
    try {
      if (end < 0) {
        return Optional.empty();
      }
      JsonNode stamp = JsonUtil.mapper().readTree(json, START.length, end - 1 - START.length);
      return Optional.of(
          new Stamp(
              stamp.path("schema").asText(),
              stamp.path("table").asText(),
              stamp.path("main").asBoolean(),
              Instant.parse(stamp.path("written-at").asText()),
              Optional.ofNullable(stamp.get("tail-since"))
                  .map(since -> Instant.parse(since.asText())),
              stamp.path("tail-removal").asLong()));
    } catch (IOException | DateTimeParseException malformed) {
      return Optional.empty();
    }
  }

  static byte[] without(byte[] json) {
    int end = endIn(json);
    if (end < 0) {
      return json;
    }
    byte[] plain = Arrays.copyOfRange(json, end, json.length);
    plain[0] = '{';
    return plain;
  }

  /** Where the first line ends, or -1 if it is no stamp. */
  private static int endIn(byte[] json) {
    if (json.length > START.length
        && Arrays.equals(json, 0, START.length, START, 0, START.length)) {
      for (int i = START.length + 1; i < json.length; i++) {
        if (json[i] == '\n') {
          return i;
        }
      }
    }
    return -1;
  }
}
