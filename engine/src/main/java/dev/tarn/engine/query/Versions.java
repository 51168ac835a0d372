package dev.tarn.engine.query;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.tree.TimeTravel;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.federation.RemoteTable;
import dev.tarn.table.ImportedPast;
import dev.tarn.table.TemporaryObjects;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Finds the commit that a user means by a number, a branch, a tag or a time, if they may read it.
 */
public final class Versions {
  private Versions() {}

  public static CatalogSnapshot named(Context context, String version) {
    return admitted(context, version, find(context, version));
  }

  /**
   * A name takes USAGE on its branch or tag. A number takes it on the commit's branch, unless the
   * commit is in the past of the session's own, which a time would reach as well.
   */
  private static CatalogSnapshot admitted(Context context, String version, CatalogSnapshot found) {
    if (context.transaction().snapshot().reaches(found)
        && (isNumber(version) || version.equals(context.session().ref().name()))) {
      return found;
    }
    context.reconsiderRights();
    if (!isNumber(version)) {
      context
          .rights()
          .require(
              Privilege.USAGE,
              context.lake().catalog().refs().find(version).orElseThrow(() -> unknown(version)));
    } else if (!context.rights().holds(Privilege.USAGE, Securable.of(found.branch()))) {
      throw Rights.denied("commit", version).withDetail("This needs USAGE on its branch.");
    }
    return found;
  }

  private static TarnException unknown(String version) {
    return new TarnException(ErrorCode.UNKNOWN_VERSION, "version \"%s\" does not exist", version)
        .withHint("A version is a commit's number, a branch or a tag.");
  }

  private static CatalogSnapshot find(Context context, String version) {
    Catalog catalog = context.lake().catalog();
    CatalogSnapshot own = context.transaction().snapshot();
    if (isNumber(version) && version.length() < 19) {
      CommitId commit = new CommitId(Long.parseLong(version));
      // What a transaction sees does not expire for it.
      return commit.equals(own.commit())
          ? own
          : catalog.history().at(context.session().reading(), commit);
    } else if (version.equals(context.session().ref().name())) {
      return own;
    }
    context.session().reading().lookElsewhere();
    return catalog
        .refs()
        .find(version)
        .map(ref -> catalog.at(ref.commit()))
        .orElseThrow(() -> unknown(version));
  }

  public static boolean isNumber(String text) {
    return !text.isEmpty() && text.chars().allMatch(c -> c >= '0' && c <= '9');
  }

  public static CatalogSnapshot of(Context context, TimeTravel.Unit unit, Constant value) {
    CatalogSnapshot found = unchecked(context, unit, value);
    return unit == TimeTravel.Unit.VERSION
        ? admitted(context, value.text().orElseThrow(), found)
        : found;
  }

  static CatalogSnapshot unchecked(Context context, TimeTravel.Unit unit, Constant value) {
    String text = textOf(unit, value);
    // This begins the transaction, without which the session has no reading.
    CatalogSnapshot own = context.transaction().snapshot();
    return unit == TimeTravel.Unit.VERSION
        ? find(context, text)
        : context
            .lake()
            .catalog()
            .history()
            .asOf(context.session().reading(), own, timeOf(context, text));
  }

  /**
   * The version that an AT clause means, if that is a snapshot which the table had when it was
   * imported.
   */
  static Optional<Entry> beforeImport(
      Context context, Name name, TimeTravel.Unit unit, Supplier<Optional<Constant>> value) {
    return context
        .names()
        .find(name)
        .filter(entry -> entry.kind() == Entry.Kind.TABLE)
        .flatMap(entry -> context.transaction().snapshot().live(entry.id()))
        .flatMap(entry -> ImportedPast.of(context.lake().warehouse().table(entry)))
        .flatMap(
            past ->
                value
                    .get()
                    .flatMap(Constant::text)
                    .flatMap(
                        text ->
                            unit == TimeTravel.Unit.VERSION
                                ? past.withId(text)
                                : past.asOf(timeOf(context, text))));
  }

  /** What an AT clause asks of another catalog. */
  static RemoteTable.Version remote(Context context, TimeTravel.Unit unit, Constant value) {
    String text = textOf(unit, value);
    return unit == TimeTravel.Unit.VERSION
        ? new RemoteTable.Version.Named(text)
        : new RemoteTable.Version.AsOf(timeOf(context, text));
  }

  private static String textOf(TimeTravel.Unit unit, Constant value) {
    return value
        .text()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNKNOWN_VERSION,
                    "a %s cannot be NULL",
                    unit.name().toLowerCase(Locale.ROOT)));
  }

  private static Instant timeOf(Context context, String text) {
    try (DuckSession session = context.lake().duck().session(context.cancellation())) {
      session.setTimeZone(context.timeZone());
      long micros =
          session
              .list(
                  "SELECT coalesce(epoch_us(t), CASE WHEN t > now() THEN 1e18 ELSE -1e18 END::BIGINT) FROM (SELECT CAST(? AS TIMESTAMPTZ) AS t)",
                  row -> row.getLong(1),
                  text)
              .get(0);
      return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
  }

  /**
   * Where to start reading a table's changes after one version and up to a descendant. It throws
   * unless all of them are retained, and may be a later commit that only upkeep separates from
   * {@code after}.
   */
  public static CatalogSnapshot since(
      Context context, CatalogSnapshot after, CatalogSnapshot upTo, ObjectId table) {
    return context
        .lake()
        .catalog()
        .history()
        .since(context.session().reading(), after, upTo, table);
  }

  /**
   * What a name means at a past commit: the object that has the name now, if it existed then, and
   * else the one that had the name then.
   */
  public static Entry find(Context context, Name name, CatalogSnapshot past) {
    Optional<Entry> now = context.names().find(name);
    requireHistory(name, now);
    return now.flatMap(entry -> past.live(entry.id()))
        .or(() -> new Names(context, past).find(name))
        .orElseThrow(() -> missingAt(name, past));
  }

  static void requireHistory(Name name, Optional<Entry> now) {
    if (now.filter(entry -> entry.parent().equals(TemporaryObjects.SCHEMA)).isPresent()) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "temporary %s \"%s\" has no history",
              now.get().kind().noun(),
              name.text())
          .at(name.position());
    }
  }

  static TarnException missingAt(Name name, CatalogSnapshot past) {
    return new TarnException(
            ErrorCode.UNDEFINED_TABLE,
            "relation \"%s\" did not exist at commit %d",
            name.text(),
            past.commit().value())
        .at(name.position());
  }
}
