package dev.tarn.server.lineage;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.audit.Act;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.catalog.audit.AuditEvent;
import dev.tarn.catalog.audit.AuditLog;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.access.LoginAttempt;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.lineage.Report;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code POST /api/v1/lineage}: takes the events of other engines. */
public final class LineageRoute implements Handler {
  public static final String PATH = "/api/v1/lineage";

  static final int MAX_BYTES = 8 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(LineageRoute.class);
  private static final String BEARER = "Bearer ";

  private final Lake lake;
  private final AuditLog log;

  public LineageRoute(Lake lake) {
    this.lake = lake;
    this.log = lake.resources().catalog().audit();
  }

  @Override
  public void handle(Context http) {
    ObjectNode reply = JsonNodeFactory.instance.objectNode();
    try {
      log.awaitRoom();
      String peer = http.req().getRemoteAddr();
      reply.put(
          "outputs", audited(http, lake.logins().rightsByToken(token(http, peer), peer), peer));
    } catch (RuntimeException failure) {
      TarnException error = TarnException.of(failure);
      if (error.code() == ErrorCode.INTERNAL) {
        LOG.error("{} failed", PATH, failure);
      } else if (error.code() == ErrorCode.INVALID_AUTHORIZATION) {
        http.header("WWW-Authenticate", BEARER.strip());
      }
      http.status(error.code().httpStatus());
      reply.put("code", error.code().sqlState()).put("message", error.getMessage());
      error.hint().ifPresent(hint -> reply.put("hint", hint));
    }
    http.contentType("application/json").result(reply.toString());
  }

  private int audited(Context http, Rights rights, String peer) {
    Actor sender = Actor.of(rights.role(), Door.REST.name(), Optional.of(peer));
    Act act = log.act(sender, Optional.empty(), Optional.of("POST " + PATH));
    List<Report> reports;
    try {
      reports = take(http, rights, sender);
    } catch (RuntimeException failure) {
      TarnException error = TarnException.of(failure);
      boolean refused = error.code().httpStatus() == HttpStatus.FORBIDDEN.getCode();
      log.add(
          AuditEvent.of(
              act.failedWith(error.code().sqlState()),
              refused ? AuditEvent.Kind.REFUSAL : AuditEvent.Kind.ERROR,
              !refused,
              refused ? Optional.of(error.getMessage()) : Optional.empty()));
      throw failure;
    }
    if (!reports.isEmpty()) {
      String tables =
          reports.stream().map(report -> report.target().entry().name()).collect(joining(", "));
      log.add(AuditEvent.of(act, AuditEvent.Kind.WRITE, true, Optional.of("lineage of " + tables)));
    }
    return reports.size();
  }

  private List<Report> take(Context http, Rights rights, Actor sender) {
    ReportedEvent event = ReportedEvent.parse(body(http));
    KnownTables tables =
        new KnownTables(
            lake.resources().warehouse(),
            rights,
            Optional.ofNullable(http.queryParam("catalog")).orElse(Lake.DATABASE),
            Optional.ofNullable(http.queryParam("branch")));
    try (Reading unused = lake.resources().catalog().readers().begin()) {
      return new Intake(lake.resources(), rights, sender, tables).take(event);
    }
  }

  private String token(Context http, String peer) {
    String header = http.header("Authorization");
    if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      TarnException refusal =
          new TarnException(ErrorCode.INVALID_AUTHORIZATION, "the request has no bearer token")
              .withHint("Give the client a token from CREATE TOKEN as its API key.");
      lake.witness(
          new LoginAttempt(Optional.empty(), "token", Door.REST, peer, Optional.of(refusal)));
      throw refusal;
    }
    return header.substring(BEARER.length()).strip();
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
