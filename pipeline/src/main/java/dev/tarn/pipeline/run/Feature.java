package dev.tarn.pipeline.run;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.system.SystemCatalog;

/** One kind of pipeline. It holds no state, since a lake and its service each have their own. */
public interface Feature {

  /** Where the steps of a kind run. */
  enum Threads {
    /** It has no background work. */
    NONE,
    /** In a pool that only this kind uses. */
    POOLED,
    /** Each pipeline has a thread, so a step may last as long as it likes. */
    OWN
  }

  Pipeline.Kind kind();

  default Threads threads() {
    return Threads.POOLED;
  }

  /** Registers its statements and system objects. Every start of the program pays for this. */
  void install(Commands commands, SystemCatalog system);

  /** Called on the thread of the first step, and again after a step has failed. */
  Worker worker(Assignment assignment);
}
