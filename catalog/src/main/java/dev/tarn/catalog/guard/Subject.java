package dev.tarn.catalog.guard;

import dev.tarn.catalog.ObjectId;

/** What policies and masks are put on. */
public sealed interface Subject {
  /** A table, on every branch and at every commit. */
  record OfTable(ObjectId table) implements Subject {}

  /** Every column that has the label, now or later. */
  record OfLabel(String label) implements Subject {}
}
