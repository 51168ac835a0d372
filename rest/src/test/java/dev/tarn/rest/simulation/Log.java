package dev.tarn.rest.simulation;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What a run did, step by step. */
final class Log {
  private final List<String> lines = new ArrayList<>();
  private final Set<Sight> sights = EnumSet.noneOf(Sight.class);
  private String indent = "";

  void add(String line) {
    lines.add(indent + line);
  }

  void saw(Sight sight) {
    sights.add(sight);
  }

  Set<Sight> sights() {
    return sights;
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
