package dev.tarn.pipeline.mirror.tables;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.pipeline.run.OwnerSession;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Lets a {@link Halt} out of a statement, which would report it as an internal error. */
public final class Halts {
  private Halts() {}

  /** As {@link OwnerSession#perform}. */
  @CanIgnoreReturnValue
  public static <T> T perform(OwnerSession session, String label, Function<Context, T> work) {
    List<Halt> halts = new ArrayList<>();
    try {
      return session.perform(
          label,
          context -> {
            try {
              return work.apply(context);
            } catch (Halt halt) {
              halts.add(halt);
              throw halt.reason();
            }
          });
    } catch (TarnException failure) {
      throw halts.isEmpty() ? failure : halts.get(0);
    }
  }
}
