package dev.tarn.engine.openlineage;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.audit.Act;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.catalog.audit.AuditEvent;
import dev.tarn.catalog.audit.AuditLog;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.lineage.Report;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Takes other engines' events, and audits each. */
public final class Reception {
  public static final String PATH = "/api/v1/lineage";

  private final Resources lake;
  private final AuditLog log;

  /**
   * A request.
   *
   * @param catalog what the sender's engine calls the lake
   */
  public record Delivery(
      Supplier<byte[]> body, String peer, String catalog, Optional<String> branch) {}

  public Reception(Lake lake) {
    this.lake = lake.resources();
    this.log = this.lake.catalog().audit();
  }

  /**
   * Returns how many outputs it recorded. The sender logs in only once there is room to audit it.
   */
  public int take(Supplier<Rights> login, Delivery delivery) {
    log.awaitRoom();
    Rights rights = login.get();
    Actor sender = Actor.of(rights.role(), Door.REST.name(), Optional.of(delivery.peer()));
    Act act = log.act(sender, Optional.empty(), Optional.of("POST " + PATH));
    List<Report> reports;
    try {
      reports = record(delivery, rights, sender);
    } catch (RuntimeException failure) {
      TarnException error = TarnException.of(failure);
      boolean refused = error.code().httpStatus() == ErrorCode.INSUFFICIENT_PRIVILEGE.httpStatus();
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
      String detail =
          Stream.concat(
                  Stream.of("lineage of " + tables),
                  reports.stream().flatMap(report -> report.warnings(lake, rights).stream()))
              .collect(joining("; "));
      log.add(AuditEvent.of(act, AuditEvent.Kind.WRITE, true, Optional.of(detail)));
    }
    return reports.size();
  }

  private List<Report> record(Delivery delivery, Rights rights, Actor sender) {
    ReportedEvent event = ReportedEvent.parse(delivery.body().get());
    KnownTables tables =
        new KnownTables(lake.warehouse(), rights, delivery.catalog(), delivery.branch());
    try (Reading unused = lake.catalog().readers().begin()) {
      return new Intake(lake, rights, sender, tables).take(event);
    }
  }
}
