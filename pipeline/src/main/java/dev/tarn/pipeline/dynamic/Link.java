package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.RefreshRecord;
import dev.tarn.catalog.retention.Hold;
import dev.tarn.catalog.retention.Holds;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.audit.Effects;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.run.OwnerSession;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One dynamic table of a chain. It opens a session of the owner only if there is work to do.
 *
 * @param reading keeps the chain's snapshots
 * @param fences go with whatever it stores
 */
record Link(
    Lake lake,
    Pipeline pipeline,
    Reading reading,
    List<Attachment> fences,
    Cancellation cancellation) {

  /** The vantage will not do, since another refresh or a new definition has come after it. */
  static TarnException overtaken() {
    return new TarnException(
            ErrorCode.SERIALIZATION_FAILURE,
            "could not serialize access, since a dynamic table has been refreshed or replaced meanwhile")
        .withHint("Run the transaction again.");
  }

  private Catalog catalog() {
    return lake.resources().catalog();
  }

  Position.Stored position() {
    return Position.of(catalog().pipelines(), pipeline.id()).orElseThrow(Link::overtaken);
  }

  Rights owner() {
    Rules rules = catalog().access().current();
    Role role = rules.role(rules.acl(pipeline.securable()).owner()).orElseThrow(pipeline::changed);
    return Rights.ofOwner(catalog(), rules, role);
  }

  /**
   * Gives the table the rows of the vantage, and returns the commit from which on it has them.
   *
   * @param full why it is refreshed in full, whatever has changed
   * @param asked whether a user has named it, and so may refresh it while it is suspended
   */
  CommitId bringTo(Vantage vantage, Optional<String> full, boolean asked) {
    Position.Stored stored = position();
    Position position = stored.position();
    Optional<Holds.Position> hold = catalog().retention().holds().of(pipeline.id());
    if (position.commit() > vantage.commit().value()
        || hold.filter(held -> held.commit().value() != position.commit()).isPresent()) {
      throw overtaken();
    }
    Rights owner = owner();
    List<Entry> inputs =
        Inputs.at(lake.resources().warehouse(), vantage.snapshot()).of(Definition.of(pipeline));
    requireBrought(owner.rules(), inputs, vantage);
    List<ObjectId> read =
        Stream.concat(
                inputs.stream().map(Entry::id), position.readByRules().stream().map(ObjectId::new))
            .toList();
    Set<ObjectId> tables = Refresh.tablesAmong(read, vantage);
    Optional<CommitId> start = hold.flatMap(Holds.Position::start);
    Fingerprint fingerprint = Fingerprint.of(lake.resources(), owner, vantage, read);
    Backlog backlog =
        full.or(position::due)
            .or(() -> fingerprint.differenceFrom(position.fingerprint()))
            .map(Backlog::full)
            .or(
                () ->
                    start.map(
                        from ->
                            Backlog.of(
                                catalog().history(), reading, position, tables, from, vantage)))
            .orElse(Backlog.NONE);
    if (!backlog.isEmpty() || !fingerprint.labels().equals(position.fingerprint().labels())) {
      if (pipeline.suspended() && !asked) {
        throw new TarnException(ErrorCode.WRONG_STATE, "it is suspended, and behind its sources")
            .withHint("Its owner can run ALTER DYNAMIC TABLE … RESUME.");
      }
      return refresh(stored, vantage, inputs, backlog);
    }
    // The refresh of an upstream table has been read, but the hold would go on keeping history for
    // it.
    if (hold.flatMap(held -> held.startFor(vantage.commit())).isPresent()) {
      new Advance(
              stored.movedTo(position.at(vantage)),
              new Hold(pipeline.id(), tables, vantage.commit(), Hold.USUAL_KEEP),
              Optional.empty())
          .store(catalog().pipelines(), fences);
    }
    return new CommitId(stored.written());
  }

  private static void requireBrought(Rules rules, List<Entry> inputs, Vantage vantage) {
    for (Entry input : inputs) {
      if (!vantage.apart().containsKey(input.id())
          && Definition.keeperOf(rules, input.id()).isPresent()) {
        throw overtaken();
      }
    }
  }

  private CommitId refresh(
      Position.Stored stored, Vantage vantage, List<Entry> inputs, Backlog backlog) {
    Definition definition = Definition.of(pipeline);
    List<Attachment> all = Stream.concat(fences.stream(), Stream.of(reading.fence())).toList();
    Instant startedAt = lake.resources().clock().instant();
    try (OwnerSession session =
        OwnerSession.open(
            lake, pipeline, all, Map.of("TimeZone", definition.timeZone()), cancellation)) {
      Entry table =
          vantage.snapshot().live(Definition.tableOf(pipeline)).orElseThrow(Link::overtaken);
      String label = Refresh.TAG + " " + Effects.nameOf(table, vantage.snapshot());
      Optional<Advance> uncommitted =
          session
              .perform(label, context -> work(context, stored, vantage, inputs, backlog))
              .orElseThrow(Link::overtaken)
              .left();
      uncommitted.ifPresent(advance -> advance.store(catalog().pipelines(), all));
      return new CommitId(
          uncommitted.isPresent() ? stored.written() : session.lastCommit().orElseThrow());
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.INSUFFICIENT_PRIVILEGE && hasReplacedView(inputs)) {
        throw overtaken();
      }
      recordFailure(startedAt, vantage, failure);
      throw failure;
    }
  }

  /** Only the definition at the head of main lends its owner's grants. */
  private boolean hasReplacedView(List<Entry> inputs) {
    CatalogSnapshot head = catalog().at(catalog().refs().find(Ref.MAIN).orElseThrow().commit());
    return inputs.stream()
        .filter(input -> input.kind() == Entry.Kind.VIEW)
        .anyMatch(view -> !head.live(view.id()).equals(Optional.of(view)));
  }

  /** {@code left} is what remains to be stored, where no row has changed. */
  private record Done(Optional<Advance> left) {}

  private Optional<Done> work(
      Context context,
      Position.Stored stored,
      Vantage vantage,
      List<Entry> inputs,
      Backlog backlog) {
    Optional<Entry> table = context.transaction().namespace().live(Definition.tableOf(pipeline));
    // The transaction has begun, so its rows are those of the position unless that has moved.
    if (table.isEmpty()
        || !Position.of(catalog().pipelines(), pipeline.id()).equals(Optional.of(stored))) {
      return Optional.empty();
    }
    Definition definition = Definition.of(pipeline);
    Advance advance;
    if (definition.sparkSchema().isPresent()) {
      advance =
          new SparkRefresh(context, definition, table.get(), vantage)
              .run(stored.progress(), inputs);
    } else {
      try (Refresh refresh = new Refresh(context, definition, table.get(), vantage, false)) {
        advance = refresh.run(stored.progress(), Optional.of(stored.position()), inputs, backlog);
      }
    }
    reading.verify();
    if (!context.transaction().hasChanges()) {
      return Optional.of(new Done(Optional.of(advance)));
    }
    context.transaction().attach(advance, Set.of());
    return Optional.of(new Done(Optional.empty()));
  }

  private void recordFailure(Instant startedAt, Vantage vantage, TarnException failure) {
    if (Chain.isInterruption(failure)) {
      return;
    }
    RefreshRecord record =
        new RefreshRecord(
            pipeline.id(),
            startedAt,
            Duration.between(startedAt, lake.resources().clock().instant()),
            Optional.empty(),
            Optional.empty(),
            vantage.commit(),
            0,
            0,
            Optional.of(failure.getMessage()));
    try {
      catalog().pipelines().write(fences, sql -> record.write(sql, Optional.empty()));
    } catch (TarnException unrecorded) {
      failure.addSuppressed(unrecorded);
    }
  }
}
