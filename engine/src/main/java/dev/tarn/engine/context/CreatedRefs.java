package dev.tarn.engine.context;

import dev.tarn.catalog.Refs;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.List;

/** The branches and tags that a transaction has made, which go again unless it commits. */
final class CreatedRefs {
  private final Refs refs;
  private final List<String> names = new ArrayList<>();

  CreatedRefs(Refs refs) {
    this.refs = refs;
  }

  void add(String name) {
    names.add(name);
  }

  void keep() {
    names.clear();
  }

  void drop() {
    try {
      names.forEach(name -> refs.find(name).ifPresent(refs::drop));
    } catch (TarnException failure) {
      throw new TarnException(
              ErrorCode.OUTCOME_UNKNOWN,
              "the new branch or tag \"%s\" may remain, since it could not be rolled back: %s",
              String.join("\", \"", names),
              failure.getMessage())
          .withHint("Look for it in sys.branches and sys.tags.")
          .causedBy(failure);
    } finally {
      names.clear();
    }
  }
}
