package dev.tarn.pipeline.stream;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.StreamOffsets;
import dev.tarn.catalog.retention.Hold;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.TransactionStatus;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Feed;
import dev.tarn.engine.query.Versions;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A stream as a relation: the changes between its offset and a transaction's snapshot. */
record StreamFeed(Pipeline stream, StreamSpec spec) implements Feed {
  static StreamFeed of(Pipeline stream) {
    return new StreamFeed(stream, Specs.read(stream.spec(), StreamSpec.class));
  }

  @Override
  public String noun() {
    return stream.kind().noun();
  }

  @Override
  public Unread open(Context context) {
    Entry table = readable(context);
    CatalogSnapshot snapshot = context.transaction().snapshot();
    return new Unread(table, unread(context).map(offset -> startOf(context, offset, snapshot)));
  }

  /** Whether a user has changed the table since the offset. It reads no rows. */
  boolean hasData(Context context) {
    readable(context);
    Optional<StreamOffsets.Offset> unread = unread(context);
    unread
        .filter(offset -> offset.hold().hasLapsed())
        .ifPresent(offset -> startOf(context, offset, context.transaction().snapshot()));
    return unread.isPresent();
  }

  @Override
  public void consume(Context context) {
    if (!context.rights().owns(stream.securable())) {
      throw Rights.notOwner(noun(), stream.shownName())
          .withDetail("Writing a stream's rows consumes them.");
    }
    context.requireWritable("a write from a stream", spec.schema());
    Transaction transaction = context.transaction();
    if (transaction.attached().stream()
        .noneMatch(
            other ->
                other instanceof StreamOffsets.Move move
                    && move.stream().id().equals(stream.id()))) {
      Optional<StreamOffsets.Offset> unread = unread(context);
      // Outside BEGIN the race is lost at the commit, from where the statement is run again.
      if (unread.filter(StreamOffsets.Offset::overtaken).isPresent()
          && context.session().status() != TransactionStatus.IDLE) {
        throw StreamOffsets.lostRace(stream);
      }
      unread.ifPresent(
          offset ->
              transaction.attach(
                  new StreamOffsets.Move(stream, offset, transaction.snapshot().commit()),
                  Set.of()));
    }
  }

  /** The offset, if the transaction's snapshot has changes after it. */
  private Optional<StreamOffsets.Offset> unread(Context context) {
    Transaction transaction = context.transaction();
    if (transaction.attached().stream()
        .anyMatch(other -> other instanceof Hold hold && hold.pipeline().equals(stream.id()))) {
      // This transaction has made the stream, at its own snapshot.
      return Optional.empty();
    }
    return Optional.of(
            new StreamOffsets(context.lake().catalog())
                .at(stream.id(), transaction.snapshot().commit())
                .orElseThrow(() -> StreamOffsets.lostRace(stream)))
        .filter(offset -> offset.start().isPresent());
  }

  private Entry readable(Context context) {
    Transaction transaction = context.transaction();
    if (!transaction.ref().name().equals(Ref.MAIN)) {
      throw new TarnException(ErrorCode.WRONG_STATE, "%s can be read only on main", stream.title())
          .withHint(
              "Run USE BRANCH main first. On a branch, table_changes gives a table's changes.");
    }
    Optional<Entry> table = transaction.namespace().entry(spec.table());
    if (!table
        .map(entry -> context.rights().holdsOnAnyColumn(Privilege.SELECT, entry))
        .orElseGet(() -> context.rights().owns(stream.securable()))) {
      throw Rights.denied(noun(), stream.shownName()).withDetail("This needs SELECT on its table.");
    }
    return current(table, transaction::table);
  }

  /** Throws unless the table is still the one on which the stream was made. */
  Entry current(Optional<Entry> table, Function<Entry, Table> versions) {
    Entry live =
        table
            .filter(Entry::live)
            .orElseThrow(
                () ->
                    stale("its table has been dropped")
                        .withHint("Bring the table back with UNDROP TABLE, or run DROP STREAM."));
    if (!versions.apply(live).generation().equals(spec.generation())) {
      throw stale("its table has been replaced");
    }
    return live;
  }

  /** Leases the unread changes, or throws if clean-up has taken any. */
  CatalogSnapshot startOf(Context context, StreamOffsets.Offset offset, CatalogSnapshot upTo) {
    try {
      CatalogSnapshot start =
          context
              .lake()
              .catalog()
              .history()
              .at(context.session().reading(), offset.start().orElseThrow());
      return Versions.since(context, start, upTo, spec.table());
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.VERSION_EXPIRED) {
        throw failure;
      }
      // The hold may have moved on since it was read, which lets clean-up follow.
      boolean overtaken =
          new StreamOffsets(context.lake().catalog())
              .at(stream.id(), upTo.commit())
              .map(StreamOffsets.Offset::overtaken)
              .orElse(true);
      throw overtaken
          ? StreamOffsets.lostRace(stream)
          : stale("clean-up has removed changes that it had not consumed within its retention");
    }
  }

  private TarnException stale(String cause) {
    return new TarnException(ErrorCode.WRONG_STATE, "%s is stale: %s", stream.title(), cause)
        .withHint(
            "In one transaction, run CREATE OR REPLACE STREAM and load its targets anew from the table.");
  }
}
