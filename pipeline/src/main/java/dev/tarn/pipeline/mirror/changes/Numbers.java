package dev.tarn.pipeline.mirror.changes;

/** Numbers a mirror's changes, and the transactions that they belong to. */
final class Numbers {
  private long last;
  private long txn;

  Numbers(long last) {
    this.last = last;
    begin();
  }

  long next() {
    return ++last;
  }

  long last() {
    return last;
  }

  /** That of the transaction's first change. */
  long txn() {
    return txn;
  }

  void begin() {
    txn = last + 1;
  }
}
