package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.TarnException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A part of a long list. Its token holds the sort key of the last item that the caller has, so no
 * node keeps anything, and items that come or go meanwhile shift no others.
 *
 * @param after that key, or none on the first page
 */
record Page(int limit, Optional<List<String>> after) {
  static final List<String> PARAMETERS = List.of("limit", "page_token");

  /** Patterns for a part of a key. */
  static final String TEXT = "(?s).*";

  static final String NUMBER = "[0-9]{1,18}";

  private static final long USUAL = 100;
  private static final long MOST = 1000;

  /** No text of SQL holds it. */
  private static final String SEPARATOR = "\0";

  /** {@code key} has a pattern for each part of the list's sort key. */
  static Page of(QueryString query, String... key) {
    return new Page(
        query.number("limit", 1, MOST).orElse(USUAL).intValue(),
        query.text("page_token").map(token -> keyIn(token, key)));
  }

  private static List<String> keyIn(String token, String... patterns) {
    try {
      String key =
          UTF_8
              .newDecoder()
              .decode(ByteBuffer.wrap(Base64.getUrlDecoder().decode(token)))
              .toString();
      List<String> parts = List.of(key.split(SEPARATOR, -1));
      if (parts.size() == patterns.length
          && IntStream.range(0, patterns.length).allMatch(i -> parts.get(i).matches(patterns[i]))) {
        return parts;
      }
      throw foreign();
    } catch (IllegalArgumentException | CharacterCodingException malformed) {
      throw foreign().causedBy(malformed);
    }
  }

  private static TarnException foreign() {
    return QueryString.invalid("page_token", "is not one that this list gave")
        .withHint("Send the last reply's next_page_token, or none for the first page.");
  }

  /** The end of the page's query. One row more tells whether another page follows. */
  String limitClause() {
    return " LIMIT " + (limit + 1);
  }

  /**
   * The reply that has the rows under a name. {@code key} names the fields that they are sorted by.
   */
  Reply reply(String name, List<ObjectNode> rows, String... key) {
    ObjectNode reply = Reply.object();
    reply.putArray(name).addAll(rows.subList(0, Math.min(limit, rows.size())));
    if (rows.size() > limit) {
      String last =
          Stream.of(key)
              .map(field -> rows.get(limit - 1).path(field).asText())
              .collect(joining(SEPARATOR));
      reply.put(
          "next_page_token",
          Base64.getUrlEncoder().withoutPadding().encodeToString(last.getBytes(UTF_8)));
    }
    return Reply.ok(reply);
  }
}
