package dev.tarn.rest.call;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Receipts;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.audit.Effects;
import dev.tarn.engine.context.Feeds;
import dev.tarn.table.Warehouse;
import dev.tarn.table.external.Submission;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;

/**
 * Takes mutations to the catalog. A client deletes its files after a 4xx, so that answer is given
 * only when no commit can have taken them in.
 */
public final class Committer {
  private static final int MAX_ATTEMPTS = 100;
  private static final long MAX_PAUSE_MILLIS = 50;
  private static final Pattern UUID_FORM =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final Warehouse warehouse;
  private final Receipts receipts;
  private final Feeds feeds;

  /** An attempt's reply, or else the objects over which it lost a race. */
  private record Attempt(Optional<Response> reply, List<ObjectId> contended) {}

  public Committer(Warehouse warehouse, Feeds feeds) {
    this.feeds = feeds;
    this.warehouse = warehouse;
    this.receipts = warehouse.catalog().receipts();
  }

  public Response run(Call call, Mutation mutation) {
    call.beginChange();
    Optional<Receipts.Key> key = keyOf(call);
    if (key.isEmpty()) {
      return commit(call, mutation, key);
    }
    Optional<Receipts.Receipt> earlier = receipts.find(key.get().id());
    if (earlier.isPresent()) {
      return replay(call, mutation, key.get(), earlier.get());
    }
    try {
      return commit(call, mutation, key);
    } catch (RuntimeException failure) {
      Response refusal = Failures.of(failure);
      // A twin of this request may be under way. Whichever stores its ending first decides for
      // both.
      return refusal.status() >= 500
          ? landedMeanwhile(call, mutation, key.get(), failure).orElse(refusal)
          : replay(
              call,
              mutation,
              key.get(),
              receipts.answer(key.get(), refusal.status(), refusal.text()));
    }
  }

  /** A twin that got in first has put the request's files to use, and has left its receipt. */
  private Optional<Response> landedMeanwhile(
      Call call, Mutation mutation, Receipts.Key key, RuntimeException failure) {
    return TarnException.of(failure).code() == ErrorCode.OUTCOME_UNKNOWN
            && failure.getCause() != null
        ? receipts.find(key.id()).map(receipt -> replay(call, mutation, key, receipt))
        : Optional.empty();
  }

  private static Optional<Receipts.Key> keyOf(Call call) {
    return call.header("Idempotency-Key")
        .map(
            key -> {
              if (!UUID_FORM.matcher(key).matches()) {
                throw new BadRequestException("An Idempotency-Key must be a UUID");
              }
              return new Receipts.Key(
                  key.toLowerCase(Locale.ROOT) + " " + call.rights().user(), call.digest());
            });
  }

  private Response replay(
      Call call, Mutation mutation, Receipts.Key key, Receipts.Receipt receipt) {
    if (!receipt.key().equals(key)) {
      throw new UnprocessableEntityException(
          "The Idempotency-Key has been used for another request");
    } else if (receipt.status() >= 300 || mutation.replay().isEmpty()) {
      return Response.of(receipt.status(), receipt.reply());
    }
    try {
      Lookup head = call.head();
      return mutation
          .replay()
          .get()
          .apply(
              receipt
                  .commit()
                  .map(
                      commit ->
                          new Lookup(
                              head.rights(),
                              head.ref(),
                              warehouse.catalog().history().at(call.reading(), commit)))
                  .orElse(head));
    } catch (RuntimeException failure) {
      throw new TarnException(
              ErrorCode.OUTCOME_UNKNOWN,
              "the request has been applied, but its reply cannot be given again")
          .causedBy(failure);
    }
  }

  /**
   * A repeat without a key may come after its snapshot was expired, its table renamed or dropped,
   * or a right revoked. A refusal would have the client delete files that the first commit put to
   * use.
   */
  private Response commit(Call call, Mutation mutation, Optional<Receipts.Key> key) {
    try {
      return untilDecided(call, mutation, key);
    } catch (RuntimeException failure) {
      if (Failures.isRefusal(failure) && mutation.filesInUse().getAsBoolean()) {
        throw new TarnException(
                ErrorCode.OUTCOME_UNKNOWN,
                "an earlier commit may have put these files to use, so keep them; this one was refused: %s",
                failure.getMessage())
            .causedBy(failure);
      }
      throw failure;
    }
  }

  private Response untilDecided(Call call, Mutation mutation, Optional<Receipts.Key> key) {
    Attempt attempt = attempt(call, mutation, key);
    for (int count = 1; attempt.reply().isEmpty(); count++) {
      if (count == MAX_ATTEMPTS) {
        throw new TarnException(ErrorCode.OBJECT_IN_USE, "other commits kept getting in first");
      }
      // The pause is for the losers of other nodes.
      LockSupport.parkNanos(
          TimeUnit.MILLISECONDS.toNanos(
              ThreadLocalRandom.current().nextLong(Math.min(MAX_PAUSE_MILLIS, 2L * count - 1))));
      attempt =
          warehouse.insisting(
              count,
              call.head().writableBranch(),
              attempt.contended(),
              new Cancellation(),
              () -> attempt(call, mutation, key));
    }
    return attempt.reply().get();
  }

  private Attempt attempt(Call call, Mutation mutation, Optional<Receipts.Key> key) {
    Lookup lake = call.head();
    BranchId branch = lake.writableBranch();
    Submission submission = new Submission(warehouse);
    Mutation.Plan plan;
    try {
      plan = mutation.plan(lake, submission);
    } catch (Overtaken overtaken) {
      return new Attempt(Optional.empty(), overtaken.tables());
    }
    Response reply = plan.reply();
    String kept = key.isEmpty() || mutation.replay().isPresent() ? "" : reply.text();
    if (submission.isEmpty()) {
      key.ifPresent(given -> receipts.answer(given, reply.status(), kept));
      return new Attempt(Optional.of(reply), List.of());
    }
    feeds.requireRoom(lake.rights().rules(), lake.ref(), lake.snapshot(), submission.entries());
    key.ifPresent(given -> submission.attach(receipts.ofCommit(given, reply.status(), kept)));
    submission.attach(call.reading().fence());
    lake.rights().requireDirectWrite(lake.ref()).ifPresent(submission::attach);
    call.changing(
        () ->
            submission.entries().stream()
                .map(entry -> Effects.nameOf(entry, lake.snapshot()))
                .distinct()
                .toList());
    CommitOutcome outcome = submission.publish(branch, call.rights().user(), plan.message());
    if (outcome instanceof CommitOutcome.Unknown unknown) {
      throw new TarnException(
          ErrorCode.OUTCOME_UNKNOWN,
          "it is unknown whether the commit was applied: %s",
          unknown.cause().getMessage());
    } else if (outcome instanceof CommitOutcome.Rejected rejected) {
      // The next plan meets any other conflict itself, and words it for its route.
      for (Conflict conflict : rejected.conflicts()) {
        if (conflict instanceof Conflict.Aborted aborted) {
          throw aborted.cause();
        }
      }
      return new Attempt(Optional.empty(), submission.changedObjects());
    }
    call.committed(((CommitOutcome.Applied) outcome).id());
    return new Attempt(Optional.of(reply), List.of());
  }
}
