package dev.tarn.rest.simulation;

import java.util.ArrayList;
import java.util.List;

/** What a run did, step by step. */
final class Log {
  private final List<String> lines = new ArrayList<>();
  private String indent = "";

  void add(String line) {
    lines.add(indent + line);
  }

  /** Indents the steps that happen in the middle of another. */
  void within(Runnable steps) {
    indent = "    meanwhile: ";
    steps.run();
    indent = "";
  }

  @Override
  public String toString() {
    return String.join("\n", lines);
  }
}
