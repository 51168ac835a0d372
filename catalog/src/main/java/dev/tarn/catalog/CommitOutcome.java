package dev.tarn.catalog;

import dev.tarn.common.TarnException;
import java.util.List;

/** How a commit ended. Only {@link Rejected} proves that its files are unreferenced. */
public sealed interface CommitOutcome {
  /** It is durable and visible. */
  record Applied(CommitId id) implements CommitOutcome {}

  /** It changed nothing and never will. */
  record Rejected(List<Conflict> conflicts) implements CommitOutcome {}

  /** The database failed at the last step, and then could not say whether that step was taken. */
  record Unknown(OperationId operation, TarnException cause) implements CommitOutcome {}
}
