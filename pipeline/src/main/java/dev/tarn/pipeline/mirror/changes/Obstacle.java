package dev.tarn.pipeline.mirror.changes;

import dev.tarn.catalog.ObjectId;
import dev.tarn.pipeline.run.Halt;

/** Why a feed can be followed no further. */
public sealed interface Obstacle {
  /** The table must be copied again. */
  record Recopy(ObjectId table, String reason) implements Obstacle {}

  /** Somebody has to decide. */
  record Stop(Halt halt) implements Obstacle {}
}
