package dev.tarn.engine.system.lake;

import dev.tarn.common.SqlType.Simple;
import dev.tarn.engine.shares.Signals;
import dev.tarn.engine.system.declare.CatalogFunction;
import java.util.List;

/** The functions that tell of running statements, and stop them. */
public final class ActivityFunctions {
  private ActivityFunctions() {}

  public static List<CatalogFunction> all() {
    return List.of(
        CatalogFunction.of(
            "pg_backend_pid",
            Simple.INTEGER,
            0,
            0,
            call -> call.context().session().user().backend().pid()),
        CatalogFunction.acting(
            Signals.CANCEL,
            Simple.BOOLEAN,
            call -> Signals.cancel(call.context(), call.integer(0))),
        CatalogFunction.acting(
            Signals.TERMINATE,
            Simple.BOOLEAN,
            call -> Signals.terminate(call.context(), call.integer(0))));
  }
}
