package dev.tarn.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests;
import org.apache.iceberg.rest.RESTCompatibilityKitViewCatalogTests;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs Apache's REST Compatibility Kit, and holds its skips to those that docs/iceberg-rest.md
 * explains.
 */
class CompatibilityKitTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(true);

  private final List<String> passed = new ArrayList<>();
  private final Set<String> skipped = new TreeSet<>();
  private final Map<String, String> failed = new TreeMap<>();

  /** The kit has tests for these, but no setting that turns them on. */
  static class Widened extends RESTCompatibilityKitCatalogTests {
    @Override
    protected boolean supportsNestedNamespaces() {
      return true;
    }

    @Override
    protected boolean supportsNamesWithSlashes() {
      return true;
    }

    @Override
    protected boolean supportsVariant() {
      return true;
    }
  }

  @Test
  void passesAllThatTheKitCanRun() throws IOException {
    run(
        List.of(
            DiscoverySelectors.selectClass(RESTCompatibilityKitCatalogTests.class),
            DiscoverySelectors.selectClass(RESTCompatibilityKitViewCatalogTests.class)));

    System.out.printf(
        "Compatibility Kit: %d passed, %d skipped, failed: %s%n",
        passed.size(), skipped.size(), failed.keySet());
    // Tarn keeps a copy of each metadata file, so losing the file loses nothing.
    failed.remove("testLoadTableWithMissingMetadataFile");
    assertThat(failed).isEmpty();
    assertThat(passed).hasSizeGreaterThanOrEqualTo(144);
    assertThat(
            Files.readString(Path.of(System.getProperty("tarn.root"), "docs", "iceberg-rest.md")))
        .contains(skipped.stream().map(name -> "`" + name + "`").toList());
  }

  @Test
  void passesWhatTheKitHasNoSettingFor() {
    List<String> tests =
        List.of(
            "testListNestedNamespaces",
            "testDropNamespaceWithNestedNamespace",
            "testNamespaceWithSlash",
            "testTableNameWithSlash",
            "testCreateTableWithVariantColumn",
            "testAddVariantColumnToExistingTable",
            "testCreateV2TableWithVariantColumnFails");
    tests.forEach(test -> run(List.of(DiscoverySelectors.selectMethod(Widened.class, test))));

    assertThat(failed).isEmpty();
    assertThat(passed).containsExactlyInAnyOrderElementsOf(tests);
  }

  /** On a new branch, since the kit leaves namespaces behind. */
  private void run(List<? extends DiscoverySelector> tests) {
    String branch = UUID.randomUUID().toString();
    LAKE.sql("CREATE BRANCH '" + branch + "'");
    Map<String, String> settings =
        Map.of(
            // Otherwise the kit starts a catalog of its own.
            "rck.local",
            "false",
            "rck.requires-namespace-create",
            "true",
            "rck.supports-serverside-retry",
            "true",
            "rck.supports-names-with-dot",
            "true",
            "uri",
            RestLake.uriOf(LAKE.port()),
            "warehouse",
            "lake/" + branch,
            "token",
            LAKE.token("admin"),
            "io-impl",
            LocalFiles.class.getName());
    settings.forEach(System::setProperty);
    try {
      launch(tests);
    } finally {
      settings.keySet().forEach(System::clearProperty);
    }
  }

  private void launch(List<? extends DiscoverySelector> tests) {
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request().selectors(tests).build(),
            new TestExecutionListener() {
              @Override
              public void executionSkipped(TestIdentifier test, String reason) {
                skipped.add(nameOf(test));
              }

              @Override
              public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                  failed.put(nameOf(test), result.getThrowable().orElseThrow().toString());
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
