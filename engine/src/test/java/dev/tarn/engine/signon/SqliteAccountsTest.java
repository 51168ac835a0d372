package dev.tarn.engine.signon;

import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class SqliteAccountsTest extends AccountsContract {

  @TempDir Path folder;

  @Override
  Lake open() {
    return Lake.open(LakeOptions.in(folder));
  }
}
