package dev.tarn.cli;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.server.lineage.OpenLineageOptions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where a server sends its lineage. */
final class LineageFlags {
  @Option(
      names = "--openlineage-url",
      paramLabel = "URL",
      description = "Sends each commit's lineage to this OpenLineage endpoint.")
  @Nullable String url;

  @Option(
      names = "--openlineage-key",
      paramLabel = "KEY",
      description = "Its bearer token. TARN_OPENLINEAGE_KEY keeps it off the command line.")
  @Nullable String key;

  @Option(
      names = "--openlineage-namespace",
      paramLabel = "NAME",
      description =
          "The namespace of this lake's jobs. Default: " + OpenLineageOptions.DEFAULT_NAMESPACE)
  String namespace = OpenLineageOptions.DEFAULT_NAMESPACE;

  Optional<OpenLineageOptions> options() {
    if (url == null && key != null) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "--openlineage-key needs --openlineage-url");
    }
    return Optional.ofNullable(url)
        .map(given -> OpenLineageOptions.of(given, Optional.ofNullable(key), namespace));
  }
}
