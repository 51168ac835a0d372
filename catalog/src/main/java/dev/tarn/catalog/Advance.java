package dev.tarn.catalog;

import java.util.Map;

/**
 * What a group's commits did to one branch. It spares the next statement its lookups of names.
 *
 * @param from the head before them
 * @param changed the last entry of each object that they changed
 */
record Advance(BranchId branch, CommitId from, CommitId to, Map<ObjectId, Entry> changed) {
  Advance onTo(Advance next) {
    return new Advance(branch, from, next.to, changed);
  }
}
