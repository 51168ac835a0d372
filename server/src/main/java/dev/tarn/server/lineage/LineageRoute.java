package dev.tarn.server.lineage;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.openlineage.Reception;
import dev.tarn.server.signon.BearerLogin;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code POST /api/v1/lineage}: takes the events of other engines. */
public final class LineageRoute implements Handler {
  public static final String PATH = Reception.PATH;

  static final int MAX_BYTES = 8 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(LineageRoute.class);

  private final Lake lake;
  private final Reception reception;

  public LineageRoute(Lake lake) {
    this.lake = lake;
    this.reception = new Reception(lake);
  }

  @Override
  public void handle(Context http) {
    ObjectNode reply = JsonNodeFactory.instance.objectNode();
    try {

      String peer = http.req().getRemoteAddr();
      reply.put(
          "outputs",
          reception.take(
              () -> BearerLogin.of(lake, http.header("Authorization"), peer),
              new Reception.Delivery(
                  () -> body(http),
                  peer,
                  Optional.ofNullable(http.queryParam("catalog")).orElse(Lake.DATABASE),
                  Optional.ofNullable(http.queryParam("branch")))));
    } catch (RuntimeException failure) {
      TarnException error = TarnException.of(failure);
      if (error.code() == ErrorCode.INTERNAL) {
        LOG.error("{} failed", PATH, failure);
      } else if (error.code() == ErrorCode.INVALID_AUTHORIZATION) {
        http.header("WWW-Authenticate", BearerLogin.SCHEME);
      }
      http.status(error.code().httpStatus());
      reply.put("code", error.code().sqlState()).put("message", error.getMessage());
      error.hint().ifPresent(hint -> reply.put("hint", hint));
    }
    http.contentType("application/json").result(reply.toString());
  }

  /** The limit holds for what gzip unpacks to, as well as for what was sent. */
  private static byte[] body(Context http) {
    String encoding = Optional.ofNullable(http.header("Content-Encoding")).orElse("identity");
    boolean packed = encoding.equalsIgnoreCase("gzip");
    if (!packed && !encoding.equalsIgnoreCase("identity")) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "an event can be compressed only with gzip");
    }
    try {
      byte[] sent = bounded(http.req().getInputStream());
      if (!packed) {
        return sent;
      }
      try (InputStream unpacked = new GZIPInputStream(new ByteArrayInputStream(sent))) {
        return bounded(unpacked);
      }
    } catch (ZipException damaged) {
      throw new TarnException(
          ErrorCode.INVALID_BINARY, "the event is not valid gzip: %s", damaged.getMessage());
    } catch (IOException cut) {
      throw new TarnException(ErrorCode.PROTOCOL_VIOLATION, "the event ended early");
    }
  }

  private static byte[] bounded(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED, "the event is larger than %d bytes", MAX_BYTES);
    }
    return bytes;
  }
}
