package dev.tarn.engine;

import dev.tarn.engine.command.Commands;
import dev.tarn.engine.system.SystemCatalog;

/** A layer above the engine, which adds statements and system objects to a lake as it opens. */
@FunctionalInterface
public interface Extension {
  void install(Lake lake, Commands commands, SystemCatalog system);
}
