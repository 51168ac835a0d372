package dev.tarn.cli;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import picocli.CommandLine;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Gives each flag that the command line leaves out its value from the environment, or else from
 * {@code tarn.toml}: first from the command's own table there, then from the top.
 */
final class Settings implements IDefaultValueProvider {
  private record Setting(String value, String origin) {}

  private final Map<String, String> environment;
  private final Map<String, Setting> fromFile;

  private Settings(Map<String, String> environment, Map<String, Setting> fromFile) {
    this.environment = environment;
    this.fromFile = fromFile;
  }

  static Settings read(CommandLine program, Map<String, String> environment, Path file) {
    return new Settings(environment, Files.exists(file) ? readFile(program, file) : Map.of());
  }

  @Override
  public @Nullable String defaultValue(ArgSpec flag) {
    return find(flag).map(Setting::value).orElse(null);
  }

  /** Where a refused value came from, unless it was on the command line. */
  Optional<String> origin(ParameterException wrong) {
    return Optional.ofNullable(wrong.getArgSpec())
        .flatMap(this::find)
        .filter(setting -> setting.value().equals(wrong.getValue()))
        .map(Setting::origin);
  }

  private Optional<Setting> find(ArgSpec flag) {
    if (!(flag instanceof OptionSpec option) || !isSettable(option)) {
      return Optional.empty();
    }
    String key = option.longestName().substring(2);
    String variable = "TARN_" + key.replace('-', '_').toUpperCase(Locale.ROOT);
    String value = environment.getOrDefault(variable, "");
    if (!value.isEmpty()) {
      return Optional.of(new Setting(value, variable));
    }
    return Optional.ofNullable(
        fromFile.getOrDefault(option.command().name() + "." + key, fromFile.get(key)));
  }

  private static boolean isSettable(OptionSpec option) {
    return option.longestName().startsWith("--") && !option.usageHelp() && !option.versionHelp();
  }

  private static Map<String, Setting> readFile(CommandLine program, Path file) {
    TomlParseResult toml;
    try {
      toml = Toml.parse(Files.readString(file).replace("\uFEFF", ""));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + file);
    }
    if (toml.hasErrors()) {
      TomlParseError error = toml.errors().get(0);
      throw new ParameterException(
          program, file + ", " + error.position() + ": " + error.getMessage());
    }
    Set<String> known = keys(program);
    Map<String, Setting> settings = new HashMap<>();
    for (List<String> path : toml.keyPathSet()) {
      String key = String.join(".", path).replace('_', '-');
      String origin = file + ", line " + requireNonNull(toml.inputPositionOf(path)).line();
      if (!known.contains(key)) {
        throw new ParameterException(program, origin + ": there is no setting '" + key + "'");
      }
      if (toml.isArray(path)) {
        throw new ParameterException(
            program, origin + ": '" + key + "' takes one value, not a list");
      }
      settings.put(key, new Setting(String.valueOf(toml.get(path)), origin));
    }
    return settings;
  }

  private static Set<String> keys(CommandLine program) {
    Set<String> keys = new HashSet<>();
    for (CommandLine command : program.getSubcommands().values()) {
      for (OptionSpec option : command.getCommandSpec().options()) {
        if (isSettable(option)) {
          String key = option.longestName().substring(2);
          keys.add(key);
          keys.add(command.getCommandName() + "." + key);
        }
      }
    }
    return keys;
  }
}
