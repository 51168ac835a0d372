package dev.tarn.cli.image;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Makes a folder that runs as {@code java @options -jar tarn.jar}, on this machine and this JVM.
 *
 * <pre>
 * tarn.jar     only a manifest: the main class, the class path and the JDK internals that Arrow needs
 * lib/         the jars, and the native libraries unpacked from them
 * classes.jsa  the classes of a short run, already parsed and verified
 * options      the JVM's options
 * in-use       what the launcher locks
 * </pre>
 */
public final class RuntimeImage {
  private final Path folder;
  private final Path lib;

  private RuntimeImage(Path folder) {
    this.folder = folder;
    this.lib = folder.resolve("lib");
  }

  /** Takes the folder to make. The jars are those on this JVM's own class path. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    RuntimeImage image = new RuntimeImage(Path.of(arguments[0]).toAbsolutePath());
    List<Path> jars = image.copyJars();
    NativeLibraries.unpack(jars, image.lib);
    image.writeManifest(jars);
    image.writeOptions(List.of());
    image.archiveClasses();
    Files.writeString(image.folder.resolve("in-use"), "");
  }

  private List<Path> copyJars() throws IOException {
    Files.createDirectories(lib);
    List<Path> copies = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry);
      // Libraries of different groups may share a file name.
      copies.add(Files.copy(jar, lib.resolve(copies.size() + "-" + jar.getFileName())));
    }
    return copies;
  }

  private void writeManifest(List<Path> jars) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(Attributes.Name.MAIN_CLASS, "dev.tarn.cli.Main");
    attributes.put(
        Attributes.Name.CLASS_PATH,
        jars.stream().map(jar -> "lib/" + jar.getFileName()).collect(joining(" ")));
    // As options, these two would keep the JVM from using its archived module graph.
    attributes.putValue("Add-Opens", "java.base/java.nio");
    attributes.putValue("Enable-Native-Access", "ALL-UNNAMED");
    try (OutputStream file = Files.newOutputStream(folder.resolve("tarn.jar"))) {
      new JarOutputStream(file, manifest).close();
    }
  }

  private void writeOptions(List<String> further) throws IOException {
    List<String> options = new ArrayList<>(further);
    options.add("-Dfile.encoding=UTF-8");
    options.add("-Dorg.sqlite.lib.path=" + lib);
    // By default the JDK keeps only five connections to an object store for further requests.
    options.add("-Dhttp.maxConnections=64");
    // The JVM's own warnings would otherwise land among the results on standard output.
    options.addAll(List.of("-Xlog:disable", "-Xlog:all=warning,cds*=off:stderr"));
    if (Runtime.version().feature() >= 23) {
      options.add("--sun-misc-unsafe-memory-access=allow");
    }
    Files.write(folder.resolve("options"), options.stream().map(RuntimeImage::quoted).toList());
  }

  private static String quoted(String option) {
    return '"' + option.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /** The archive only saves time, so a JVM that cannot write one runs without. */
  private void archiveClasses() throws IOException, InterruptedException {
    Path archive = folder.resolve("classes.jsa");
    Path scratch = Files.createDirectory(folder.resolve("training"));
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + folder.resolve("options"),
                "-XX:ArchiveClassesAtExit=" + archive,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                folder.resolve("tarn.jar").toString(),
                "sql",
                "--lake",
                "lake",
                "-f",
                "training.sql")
            .directory(scratch.toFile())
            .inheritIO();
    // A user's settings could send these statements to a real lake.
    builder.environment().keySet().removeIf(name -> name.startsWith("TARN_"));
    try (InputStream script = RuntimeImage.class.getResourceAsStream("training.sql")) {
      Files.copy(requireNonNull(script), scratch.resolve("training.sql"));
    }
    builder.start().waitFor();
    if (Files.exists(archive)) {
      writeOptions(List.of("-XX:SharedArchiveFile=" + archive));
    }
  }
}
