package dev.tarn.cli.image;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.sqlite.util.LibraryLoaderUtil;

/** Unpacks, once, the native libraries that the drivers would otherwise unpack at every start. */
final class NativeLibraries {
  private static final String DUCKDB = "libduckdb_java.so_";

  private NativeLibraries() {}

  static void unpack(List<Path> jars, Path folder) throws IOException {
    for (Path jar : jars) {
      String name = jar.getFileName().toString();
      if (name.contains("duckdb_jdbc")) {
        unpackDuckDb(jar, folder);
      } else if (name.contains("sqlite-jdbc")) {
        unpackSqlite(jar, folder);
      }
    }
  }

  /** DuckDB's driver looks beside its jar only when the jar holds no library for this machine. */
  private static void unpackDuckDb(Path jar, Path folder) throws IOException {
    String system = System.getProperty("os.name").startsWith("Mac") ? "macos" : "linux";
    String processor = System.getProperty("os.arch").replace("aarch64", "arm64");
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        Stream<Path> entries = Files.list(zip.getPath("/"))) {
      for (Path entry : entries.toList()) {
        String name = entry.getFileName().toString();
        if (name.equals(DUCKDB + system + "_" + processor)) {
          Files.copy(entry, folder.resolve(name));
        }
        if (name.startsWith(DUCKDB)) {
          Files.delete(entry);
        }
      }
    }
  }

  /** SQLite's driver looks first in the folder that {@code org.sqlite.lib.path} names. */
  private static void unpackSqlite(Path jar, Path folder) throws IOException {
    String name = LibraryLoaderUtil.getNativeLibName();
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Path entry = zip.getPath(LibraryLoaderUtil.getNativeLibResourcePath(), name);
      if (Files.exists(entry)) {
        Files.copy(entry, folder.resolve(name));
      }
    }
  }
}
