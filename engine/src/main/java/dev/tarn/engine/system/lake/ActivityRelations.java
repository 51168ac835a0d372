package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;
import static dev.tarn.engine.system.declare.CatalogTypes.TEXTS;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.audit.Act;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.catalog.audit.AuditEvent;
import dev.tarn.catalog.audit.AuditLog;
import dev.tarn.catalog.audit.QueryRun;
import dev.tarn.catalog.audit.Search;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.declare.Range;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.postgres.ActivityView;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** What was done in the lake. A user sees their own rows, and a superuser all. */
public final class ActivityRelations {
  private static final String USER = "user_name";

  private record UserDay(Instant day, Optional<RoleId> role, Optional<String> user) {}

  private record Usage(
      long statements, long failures, Duration duration, long rows, long bytes, long requests) {
    static final Usage REQUEST = new Usage(0, 0, Duration.ZERO, 0, 0, 1);

    static Usage of(QueryRun run) {
      return new Usage(
          1, run.act().sqlState().isPresent() ? 1 : 0, run.duration(), run.rows(), run.bytes(), 0);
    }

    Usage plus(Usage other) {
      return new Usage(
          statements + other.statements,
          failures + other.failures,
          duration.plus(other.duration),
          rows + other.rows,
          bytes + other.bytes,
          requests + other.requests);
    }
  }

  private ActivityRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(audit(), queries(), usage(), ActivityView.declaration());
  }

  private static Declaration<?, ?> audit() {
    Declaration<AuditEvent, AuditEvent> audit =
        Declaration.searched(SYS, "audit", 15140, ActivityRelations::events)
            .key("occurred_at", TIMESTAMPTZ, event -> event.act().at())
            .column("event", TEXT, event -> words(event.kind().name()))
            .column("allowed", BOOLEAN, AuditEvent::allowed);
    return withAct(audit, AuditEvent::act)
        .lookedUp("objects", TEXTS, ActivityRelations::objects)
        .column("outcome", TEXT, event -> event.outcome().map(how -> words(how.name())))
        .column("commit_id", BIGINT, event -> event.commit().map(CommitId::value))
        .column("detail", TEXT, AuditEvent::detail)
        .column("query_id", BIGINT, AuditEvent::query)
        .column("event_id", BIGINT, event -> event.act().id());
  }

  private static Declaration<?, ?> queries() {
    Declaration<QueryRun, QueryRun> queries =
        Declaration.searched(
                SYS,
                "queries",
                15141,
                (lake, filter) -> runs(lake, search(lake, filter, "started_at")))
            .key("started_at", TIMESTAMPTZ, run -> run.act().at())
            .column("finished_at", TIMESTAMPTZ, run -> run.act().at().plus(run.duration()))
            .column("duration_ms", BIGINT, run -> run.duration().toMillis())
            .column("allowed", BOOLEAN, QueryRun::allowed);
    return withAct(queries, QueryRun::act)
        .column("error", TEXT, QueryRun::error)
        .column("row_count", BIGINT, QueryRun::rows)
        .column("result_bytes", BIGINT, QueryRun::bytes)
        .column("query_id", BIGINT, run -> run.act().id())
        .forRecipients();
  }

  private static <T> Declaration<T, T> withAct(Declaration<T, T> log, Function<T, Act> act) {
    Function<T, Actor> actor = act.andThen(Act::actor);
    return log.key(USER, TEXT, row -> actor.apply(row).user())
        .column("user_id", OID, row -> actor.apply(row).role().map(RoleId::value))
        .column("role_name", TEXT, row -> actor.apply(row).actingRole())
        .column("door", TEXT, row -> words(actor.apply(row).door()))
        .column("peer", TEXT, row -> actor.apply(row).peer())
        .column("session_id", BIGINT, row -> actor.apply(row).session())
        .column("branch", TEXT, row -> act.apply(row).branch())
        .column("sql", TEXT, row -> act.apply(row).text())
        .column("sqlstate", TEXT, row -> act.apply(row).sqlState());
  }

  private static Declaration<?, ?> usage() {
    return Declaration.searched(SYS, "usage", 15142, ActivityRelations::usage)
        .column("day", TIMESTAMPTZ, each -> each.getKey().day())
        .key(USER, TEXT, each -> each.getKey().user())
        .column("user_id", OID, each -> each.getKey().role().map(RoleId::value))
        .column("statements", BIGINT, each -> each.getValue().statements())
        .column("failures", BIGINT, each -> each.getValue().failures())
        .column("duration_ms", BIGINT, each -> each.getValue().duration().toMillis())
        .column("row_count", BIGINT, each -> each.getValue().rows())
        .column("result_bytes", BIGINT, each -> each.getValue().bytes())
        .column("rest_requests", BIGINT, each -> each.getValue().requests())
        .lookedUp(
            "recipient",
            BOOLEAN,
            (lake, each) ->
                each.getKey()
                    .role()
                    .flatMap(lake.rules()::role)
                    .map(role -> role.is(Role.Attribute.RECIPIENT)))
        .forRecipients();
  }

  private static Stream<Map.Entry<UserDay, Usage>> usage(Inventory lake, Filter filter) {
    Map<UserDay, Usage> sums = new LinkedHashMap<>();
    BiConsumer<Act, Usage> count =
        (act, usage) -> {
          lake.context().cancellation().check();
          sums.merge(
              new UserDay(
                  act.at().truncatedTo(ChronoUnit.DAYS), act.actor().role(), act.actor().user()),
              usage,
              Usage::plus);
        };
    Search search = new Search(0, Long.MAX_VALUE, ownerOf(lake), userIn(filter));
    AuditLog log = lake.context().lake().catalog().audit();
    log.forEachRun(search, run -> count.accept(run.act(), Usage.of(run)));
    log.forEachEvent(
        search,
        event -> {
          // A statement, also one that a request has caused, has a session.
          if (event.act().actor().door().equals(Door.REST.name())
              && event.kind() != AuditEvent.Kind.LOGIN
              && event.act().actor().role().isPresent()
              && event.act().actor().session().isEmpty()) {
            count.accept(event.act(), Usage.REQUEST);
          }
        });
    return sums.entrySet().stream();
  }

  /** The records stream through, a page at a time. */
  private static Stream<AuditEvent> events(Inventory lake, Filter filter) {
    return Stream.of(search(lake, filter, "occurred_at"))
        .mapMulti(lake.context().lake().catalog().audit()::forEachEvent);
  }

  private static Stream<QueryRun> runs(Inventory lake, Search search) {
    return Stream.of(search).mapMulti(lake.context().lake().catalog().audit()::forEachRun);
  }

  private static Search search(Inventory lake, Filter filter, String time) {
    Range range = Range.of(filter, time);
    return new Search(range.first(), range.last(), ownerOf(lake), userIn(filter));
  }

  /** The user who logged in, since SET ROLE lends nobody's past. */
  private static Optional<RoleId> ownerOf(Inventory lake) {
    return Optional.of(lake.context().login().role().id())
        .filter(unused -> !lake.rights().isSuperuser());
  }

  /** The one name that can pass the filter, if it leaves only one. */
  private static Optional<String> userIn(Filter filter) {
    if (filter instanceof Filter.And and) {
      return and.parts().stream().flatMap(part -> userIn(part).stream()).findFirst();
    } else if (filter instanceof Filter.Or or) {
      List<Optional<String>> names =
          or.parts().stream().map(ActivityRelations::userIn).distinct().toList();
      return names.size() == 1 ? names.get(0) : Optional.empty();
    }
    return filter instanceof Filter.Compare compare
            && compare.path().equals(List.of(USER))
            && compare.operator() == Filter.Operator.EQUAL
            && compare.value() instanceof String name
        ? Optional.of(name)
        : Optional.empty();
  }

  private static List<String> objects(Inventory lake, AuditEvent event) {
    return event.objects().stream()
        .filter(object -> object.known() || lake.rights().isSuperuser())
        .map(AuditEvent.Touched::name)
        .toList();
  }

  private static String words(String constant) {
    return constant.toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
