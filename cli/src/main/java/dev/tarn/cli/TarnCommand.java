package dev.tarn.cli;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The list of commands. */
@Command(
    name = "tarn",
    description = "An open lakehouse in one program.",
    footer = "%nEvery --some-flag can also be TARN_SOME_FLAG, or a key of tarn.toml.",
    versionProvider = TarnCommand.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    subcommands = {
      DemoCommand.class,
      ServeCommand.class,
      SqlCommand.class,
      LoadCommand.class,
      CheckCommand.class,
      BackupCommand.class,
      RestoreCommand.class,
      RotateKeyCommand.class,
    })
final class TarnCommand implements Callable<Integer> {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 1000,
      description = "Shows this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Shows Tarn's version.")
  boolean version;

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
