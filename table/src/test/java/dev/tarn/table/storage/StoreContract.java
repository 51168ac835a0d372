package dev.tarn.table.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every store does. */
abstract class StoreContract {
  @TempDir Path folder;
  Store store;
  String root;

  /** An empty place in the store. */
  abstract String newRoot() throws Exception;

  abstract Map<String, String> properties();

  @BeforeEach
  void open() throws Exception {
    root = newRoot();
    store = new Stores(properties()).of(root);
  }

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
    }
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  static void assertFails(Runnable call, ErrorCode code, String... words) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            TarnException.class,
            failure -> assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code))
        .hasMessageContainingAll(words);
  }

  @Test
  void aRangeIsCutAtTheEndOfItsFile() {
    byte[] content = random(700_000);
    store.write(root + "/a", content);
    assertThat(store.read(root + "/a", 5, 600_000).bytes())
        .isEqualTo(Arrays.copyOfRange(content, 5, 600_005));
    assertThat(store.read(root + "/a", 699_990, 100).bytes())
        .isEqualTo(Arrays.copyOfRange(content, 699_990, 700_000));
    assertThat(store.read(root + "/a", 800_000, 100).bytes()).isEmpty();
    assertThat(store.read(root + "/a", 800_000, 100).fileBytes()).isEqualTo(700_000);
  }

  @Test
  void anEmptyFileIsAFile() {
    store.write(root + "/empty", new byte[0]);
    assertThat(store.read(root + "/empty", 0, 10).fileBytes()).isZero();
    assertThat(store.stream(root + "/empty", InputStream::readAllBytes)).isEmpty();
  }

  @Test
  void aNameStaysText() {
    String location = root + "/it's a+b=c [é] &d.csv";
    store.write(location, random(3));
    assertThat(store.stream(location, InputStream::readAllBytes)).isEqualTo(random(3));
  }

  @Test
  void aWriteIfAbsentLeavesWhatIsThere() {
    store.writeIfAbsent(root + "/a", random(1));
    store.writeIfAbsent(root + "/a", random(2));
    assertThat(store.stream(root + "/a", InputStream::readAllBytes)).isEqualTo(random(1));
  }

  @Test
  void aRemovedFileIsMissing() {
    store.write(root + "/gone", random(1));
    store.delete(root + "/gone");
    assertFails(() -> store.read(root + "/gone", 0, 1), ErrorCode.MISSING_FILE, "/gone");
    assertFails(
        () -> store.stream(root + "/gone", InputStream::read), ErrorCode.MISSING_FILE, "/gone");
  }

  @Test
  void aLargeFileArrivesWhole() throws IOException {
    byte[] content = random((33 << 20) + 7);
    store.upload(
        Files.write(folder.resolve("large"), content), root + "/large", new Cancellation());
    assertThat(
            Arrays.mismatch(
                new StoredInput(store, root + "/large").newStream().readAllBytes(), content))
        .isEqualTo(-1);
  }

  final void assertListsByPrefix() {
    List.of("in/a1", "in/a2/b", "in/c", "inner")
        .forEach(name -> store.write(root + "/" + name, random(1)));
    assertThat(list("/in/a", true)).containsExactlyInAnyOrder(root + "/in/a1", root + "/in/a2/b");
    assertThat(list("/in/a", false)).contains(root + "/in/a1");
    assertThat(list("/none/", true)).isEmpty();
    List<Store.Listed> listed = new ArrayList<>();
    store.list(root + "/in/c", true, listed::add);
    listed.add(store.find(root + "/in/c").orElseThrow());
    assertThat(listed)
        .hasSize(2)
        .allSatisfy(
            file -> {
              assertThat(file.location()).isEqualTo(root + "/in/c");
              assertThat(file.bytes()).isEqualTo(1);
              assertThat(file.modified()).isPresent();
            });
    assertThat(store.find(root + "/in/a")).isEmpty();
  }

  private List<String> list(String prefix, boolean deep) {
    List<String> found = new ArrayList<>();
    store.list(root + prefix, deep, file -> found.add(file.location()));
    return found;
  }
}
