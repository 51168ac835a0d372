package dev.tarn.rest.call;

import dev.tarn.table.external.Submission;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** A request that changes the lake. It is planned anew whenever a commit gets in first. */
public interface Mutation {
  /** The commit's message, and the reply to send once it is applied. */
  record Plan(String message, Response reply) {}

  /** Adds the changes to {@code submission}. Whatever can fail comes here, before the commit. */
  Plan plan(Lookup lake, Submission submission);

  /**
   * The reply to a repeat, if that is not the first reply again. Metadata is too large to keep for
   * each request, and credentials must not be kept.
   */
  default Optional<Function<Lookup, Response>> replay() {
    return Optional.empty();
  }

  /** Whether some commit has put to use the files that the request names. */
  default BooleanSupplier filesInUse() {
    return () -> false;
  }

  static Mutation replayedBy(Function<Lookup, Response> replay, Mutation mutation) {
    return new Amended(mutation, Optional.of(replay), mutation.filesInUse());
  }

  static Mutation naming(BooleanSupplier filesInUse, Mutation mutation) {
    return new Amended(mutation, mutation.replay(), filesInUse);
  }

  /** A mutation with more than its plan. */
  record Amended(
      Mutation planner, Optional<Function<Lookup, Response>> replay, BooleanSupplier filesInUse)
      implements Mutation {
    @Override
    public Plan plan(Lookup lake, Submission submission) {
      return planner.plan(lake, submission);
    }
  }
}
