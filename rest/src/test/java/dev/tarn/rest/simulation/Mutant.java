package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Tarn with one expression of one source file replaced. It exists only in a class loader of its
 * own.
 *
 * @param source a module and a path below its package, such as {@code table:tail/Tail}
 * @param right must occur exactly once; its spaces match any white space
 */
record Mutant(String name, String source, String right, String wrong) {
  /** The source file with the replacement. */
  String text() throws IOException {
    String original = Files.readString(file());
    Pattern pattern =
        Pattern.compile(
            Stream.of(right.split(" ", -1)).map(Pattern::quote).collect(joining("\\s*")));
    assertThat(pattern.matcher(original).results().count())
        .as("occurrences of %s in %s", right, file())
        .isOne();
    return pattern.matcher(original).replaceFirst(Matcher.quoteReplacement(wrong));
  }

  private Path file() {
    String module = source.substring(0, source.indexOf(':'));
    return Path.of(
        System.getProperty("tarn.root"),
        module,
        "src/main/java/dev/tarn",
        source.replace(':', '/') + ".java");
  }

  /** Plays the seeds from 1 to {@code last}, and returns how the first that fails does. */
  Optional<String> firstFailure(long last, Path folder) throws Exception {
    Path changed = Files.writeString(folder.resolve(file().getFileName()), text());
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                null,
                "-proc:none",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                folder.toString(),
                changed.toString());
    assertThat(status).as("the compiler's status").isZero();
    Method play =
        new Loader(folder).loadClass(Mutant.class.getName()).getDeclaredMethod("play", long.class);
    play.setAccessible(true);
    try {
      Reflection.call(Mutant.class, play, new Object[] {last});
      return Optional.empty();
    } catch (AssertionError failures) {
      return Optional.of(failures.getCause().getMessage());
    }
  }

  static void play(long last) throws InterruptedException {
    Cases.play(
        LongStream.rangeClosed(1, last).boxed().toList(),
        1,
        (seed, folder) -> Simulation.play(seed, LakeOptions.in(folder)));
  }

  /** Loads all of Tarn anew, and takes from a folder the classes that are there. */
  private static final class Loader extends ClassLoader {
    private final Path folder;

    Loader(Path folder) {
      super(Mutant.class.getClassLoader());
      this.folder = folder;
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("dev.tarn.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      String path = name.replace('.', '/') + ".class";
      try (InputStream content =
          Files.exists(folder.resolve(path))
              ? Files.newInputStream(folder.resolve(path))
              : getResourceAsStream(path)) {
        if (content == null) {
          throw new ClassNotFoundException(name);
        }
        byte[] bytes = content.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException failure) {
        throw new ClassNotFoundException(name, failure);
      }
    }
  }
}
