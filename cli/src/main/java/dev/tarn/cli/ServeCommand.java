package dev.tarn.cli;

import dev.tarn.engine.Lake;
import dev.tarn.server.Server;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tarn serve}. */
@Command(
    name = "serve",
    description = {
      "Serves a lake to PostgreSQL clients and Iceberg engines until it is stopped.",
      "The first start gives admin the password in TARN_ADMIN_PASSWORD, or else shows a new one."
    })
final class ServeCommand implements Runnable {
  @Mixin LakeFlags lakeFlags = new LakeFlags();
  @Mixin ServerFlags serverFlags = new ServerFlags();
  @Mixin UpkeepFlags upkeepFlags = new UpkeepFlags();

  @Override
  public void run() {
    serverFlags.check();
    StopSignal stop = StopSignal.listen();
    try (Lake lake = lakeFlags.open()) {
      AdminPassword.ensure(lake)
          .ifPresent(
              password ->
                  System.err.println("The password of admin, shown only this once: " + password));
      try (Server unused = serverFlags.start(lake)) {
        upkeepFlags.beside(lake, stop::await);
      }
    }
    System.err.println("Stopped.");
  }
}
