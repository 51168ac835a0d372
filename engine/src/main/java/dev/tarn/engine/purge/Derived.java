package dev.tarn.engine.purge;

import dev.tarn.catalog.ObjectId;
import dev.tarn.engine.context.Context;
import java.util.List;
import java.util.Set;

/** The tables that an extension computes from others, and keeps up to date. */
public interface Derived {
  Derived NONE =
      new Derived() {
        @Override
        public List<ObjectId> from(Context context, Set<ObjectId> sources) {
          return List.of();
        }

        @Override
        public void recompute(Context context, ObjectId table) {
          throw new IllegalStateException("no table is derived");
        }
      };

  /** Those that read any of the sources, directly or not, each after those that it reads. */
  List<ObjectId> from(Context context, Set<ObjectId> sources);

  /** Computes one of them afresh, and commits that. */
  void recompute(Context context, ObjectId table);
}
