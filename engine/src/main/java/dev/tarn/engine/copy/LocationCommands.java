package dev.tarn.engine.copy;

import dev.tarn.engine.command.Commands;

/** The statements about locations. */
public final class LocationCommands {
  private LocationCommands() {}

  public static void register(Commands commands) {}
}
