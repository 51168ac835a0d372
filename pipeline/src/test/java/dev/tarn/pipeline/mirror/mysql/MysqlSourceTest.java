package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.testing.Mysql;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MysqlSourceTest extends MirrorContract {
  @Override
  Mysql start(Path folder) throws Exception {
    return Mysql.startMysql();
  }
}
