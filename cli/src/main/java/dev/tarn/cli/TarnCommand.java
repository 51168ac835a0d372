package dev.tarn.cli;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import static java.util.Objects.requireNonNull;

import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.HelpCommand;

/** The list of commands. */
@Command(
    name = "tarn",
    description = "An open lakehouse in one program.",
    footer = "%nEvery --some-flag can also be TARN_SOME_FLAG, or a key of tarn.toml.",
    mixinStandardHelpOptions = true,
    versionProvider = TarnCommand.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    usageHelpWidth = 100,
    subcommands = {
      DemoCommand.class,
      ServeCommand.class,
      SqlCommand.class,
      HelpCommand.class,
    })
final class TarnCommand implements Callable<Integer> {
  @Spec @Nullable CommandSpec spec;

  @Override
  public Integer call() {
    requireNonNull(spec).commandLine().usage(System.err);
    return ExitCode.USAGE;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"tarn " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
