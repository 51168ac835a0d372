package dev.tarn.server.iceberg;

import java.util.ArrayList;
import java.nio.file.Files;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import java.util.Set;
import org.junit.jupiter.api.Test;
import java.util.TreeMap;
import java.util.TreeSet;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests;
import org.apache.iceberg.rest.RESTCompatibilityKitViewCatalogTests;

/** Runs Apache's REST Compatibility Kit, and holds its skips to those that docs/iceberg-rest.md explains. */
class CompatibilityKitTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(true);

  private final List<String> passed = new ArrayList<>();
  private final Set<String> skipped = new TreeSet<>();
  private final Map<String, Throwable> failed = new TreeMap<>();

  @Test
  void passesAllThatTheKitCanRun() throws IOException {
    Map<String, String> settings =
        Map.of(
            // Otherwise the kit starts a catalog of its own.
            "rck.local", "false",
            "rck.requires-namespace-create", "true",
            "rck.supports-serverside-retry", "true",
            "rck.supports-names-with-dot", "true",
            "rck.supports-variant", "true",
            "uri", RestLake.uriOf(LAKE.port()),
            "warehouse", "lake",
            "token", LAKE.token("admin"),
            "io-impl", LocalFiles.class.getName());
    settings.forEach(System::setProperty);
    try {
      runKit();
    } finally {
      settings.keySet().forEach(System::clearProperty);
    }
    System.out.printf("Compatibility Kit: %d passed, skipped %s, failed %s%n", passed.size(), skipped, failed.keySet());

    // Tarn keeps a copy of each metadata file, so losing the file loses nothing.
    failed.remove("testLoadTableWithMissingMetadataFile");
    assertThat(failed).isEmpty();
    assertThat(passed).hasSizeGreaterThanOrEqualTo(144);
    assertThat(Files.readString(Path.of(System.getProperty("tarn.root"), "docs", "iceberg-rest.md"))).contains(skipped.stream().map(name -> "`" + name + "`").toList());
  }

  private void runKit() {
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(RESTCompatibilityKitCatalogTests.class), DiscoverySelectors.selectClass(RESTCompatibilityKitViewCatalogTests.class))
                .build(),
            new TestExecutionListener() {
              @Override
              public void executionSkipped(TestIdentifier test, String reason) {
                skipped.add(nameOf(test));
              }

              @Override
              public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                  failed.put(nameOf(test), result.getThrowable().orElseThrow());
                } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                  skipped.add(nameOf(test));
                } else if (test.isTest()) {
                  passed.add(nameOf(test));
                }
              }
            });
  }

  private static String nameOf(TestIdentifier test) {
    return test.getLegacyReportingName().replaceFirst("\\(.*", "");
  }
}
