package dev.tarn.rest.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;

/** The part of a listing that a request asks for. A token is the last name that was sent. */
public record Page(Optional<String> after, int size) {
  private static final int DEFAULT_SIZE = 1_000;
  private static final int MAX_SIZE = 10_000;

  /** The specification has a listing sent whole unless there is a token, if only an empty one. */
  public static Page of(Call call) {
    int size = call.query("pageSize").map(Page::size).orElse(DEFAULT_SIZE);
    return call.query("pageToken")
        .map(
            token ->
                new Page(
                    Optional.of(token).filter(given -> !given.isEmpty()).map(Page::nameOf), size))
        .orElse(new Page(Optional.empty(), Integer.MAX_VALUE));
  }

  private static int size(String text) {
    if (!text.matches("[0-9]{1,10}") || Long.parseLong(text) < 1) {
      throw new BadRequestException("pageSize must be a whole number above 0");
    }
    return (int) Math.min(MAX_SIZE, Long.parseLong(text));
  }

  private static String nameOf(String token) {
    try {
      String name = new String(Base64.getUrlDecoder().decode(token), UTF_8);
      if (name.startsWith(">") && name.indexOf('\0') < 0) {
        return name.substring(1);
      }
    } catch (IllegalArgumentException notBase64) {
      // Refused below.
    }
    throw new BadRequestException("pageToken is not one that this catalog gave out");
  }

  /** The page, of names that come in order from after {@link #after}. */
  public Response reply(String field, Stream<String> names, Function<String, JsonNode> item) {
    List<String> found = names.limit(size + 1L).toList();
    ObjectNode json = Json.object();
    found.stream().limit(size).map(item).forEach(json.putArray(field)::add);
    String token =
        found.size() > size
            ? Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString((">" + found.get(size - 1)).getBytes(UTF_8))
            : null;
    return Response.ok(json.put("next-page-token", token));
  }

  /** The children that the caller may know, in order, read as they are needed. */
  public static Stream<Entry> children(
      Lookup lake, ObjectId parent, Entry.Kind kind, String afterName) {
    if (lake.rights().isRecipient()) {
      return lake.shares().children(parent, kind, afterName);
    }
    Function<String, List<Entry>> batch =
        name -> lake.snapshot().children(parent, kind, name, DEFAULT_SIZE + 1);
    return Stream.iterate(
            batch.apply(afterName),
            entries -> !entries.isEmpty(),
            entries ->
                entries.size() <= DEFAULT_SIZE
                    ? List.of()
                    : batch.apply(entries.get(DEFAULT_SIZE).name()))
        .flatMap(entries -> lake.rights().known(entries).stream());
  }
}
