package dev.tarn.table.external;

import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * A commit that cannot go beneath its table's tail. Its engine must load the table and try again.
 */
public final class TailInTheWay extends CommitFailedException {
  private static final long serialVersionUID = 1L;

  TailInTheWay(String whatTheCommitDoes) {
    super(
        "The table has changes that the client has not seen, and the commit %s. Load the table again.",
        whatTheCommitDoes);
  }
}
