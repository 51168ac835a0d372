package dev.tarn.cli;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.table.upkeep.Budget;
import dev.tarn.table.upkeep.UpkeepService;
import dev.tarn.table.upkeep.Window;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that say what a server's background upkeep may take. */
final class UpkeepFlags {
  @Option(
      names = "--upkeep-budget",
      paramLabel = "PERCENT",
      converter = WholeNumbers.Percent.class,
      description =
          "The share of the processors that compaction may take; 0 leaves all upkeep to other nodes. Default: "
              + Budget.DEFAULT_PERCENT)
  int percent = Budget.DEFAULT_PERCENT;

  @Option(
      names = "--upkeep-window",
      paramLabel = "HH:MM-HH:MM",
      converter = Hours.class,
      description = "When large compactions and clean-up may begin, in UTC. Default: at any time")
  Window window = Window.ALWAYS;

  /** Runs {@code serving} with upkeep in the background. */
  void beside(Lake lake, Runnable serving) {
    if (percent == 0) {
      serving.run();
      return;
    }
    try (UpkeepService unused = lake.startUpkeep(Budget.of(percent, window))) {
      serving.run();
    }
  }

  static final class Hours implements ITypeConverter<Window> {
    @Override
    public Window convert(String text) {
      try {
        return Window.parse(text);
      } catch (TarnException refusal) {
        throw new TypeConversionException(refusal.getMessage());
      }
    }
  }
}
