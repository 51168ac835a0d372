package dev.tarn.rest.call;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An HTTP response. Its body is JSON, in parts so that cached metadata need not be copied. */
public record Response(int status, Map<String, String> headers, List<ByteBuffer> body) {
  public static final Response NO_CONTENT = new Response(204, Map.of(), List.of());

  public static Response ok(JsonNode json) {
    return of(200, json.toString());
  }

  public static Response of(int status, String json) {
    return new Response(
        status,
        Map.of(),
        json.isEmpty() ? List.of() : List.of(ByteBuffer.wrap(json.getBytes(UTF_8))));
  }

  /** An object with one more field, whose value is JSON already. */
  public static Response ok(ObjectNode fields, String name, byte[] json) {
    String open = fields.toString();
    String head =
        open.substring(0, open.length() - 1)
            + (fields.isEmpty() ? "" : ",")
            + new TextNode(name)
            + ":";
    return new Response(
        200,
        Map.of(),
        List.of(
            ByteBuffer.wrap(head.getBytes(UTF_8)),
            ByteBuffer.wrap(json),
            ByteBuffer.wrap(new byte[] {'}'})));
  }

  public Response with(String header, String value) {
    Map<String, String> all = new HashMap<>(headers);
    all.put(header, value);
    return new Response(status, all, body);
  }

  /**
   * Whether it hands out credentials for storage. They come ahead of any metadata, and within a
   * JSON string the quotes around their field's name would be escaped.
   */
  boolean vendsCredentials() {
    return status == 200
        && !body.isEmpty()
        && UTF_8.decode(body.get(0).duplicate()).toString().contains("\"storage-credentials\":[{");
  }

  String text() {
    return body.stream().map(part -> UTF_8.decode(part.duplicate())).collect(joining());
  }
}
