package dev.tarn.table.upkeep;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** What this process is called in leases and in the record of runs. */
public final class NodeName {
  public static final String OWN = host() + ":" + ProcessHandle.current().pid();

  private NodeName() {}

  // InetAddress would ask a name server.
  private static String host() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      return Objects.requireNonNullElse(System.getenv("HOSTNAME"), "localhost");
    }
  }
}
