package dev.tarn.testing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Tarn with one expression of one source file replaced. It exists only in a class loader of its
 * own.
 *
 * @param source a module and a path below its package, such as {@code table:tail/Tail}
 * @param right must occur exactly once; its spaces match any white space
 */
public record Mutant(String name, String source, String right, String wrong) {
  /** The source file with the replacement. */
  public String text() throws IOException {
    String original = Files.readString(file());
    Pattern pattern =
        Pattern.compile(
            Stream.of(right.split(" ", -1)).map(Pattern::quote).collect(joining("\\s*")));
    if (pattern.matcher(original).results().count() != 1) {
      throw new AssertionError(right + " must occur once in " + file());
    }
    return pattern.matcher(original).replaceFirst(Matcher.quoteReplacement(wrong));
  }

  private Path file() {
    String module = source.substring(0, source.indexOf(':'));
    return Path.of(
        requireNonNull(System.getProperty("tarn.root")),
        module,
        "src/main/java/dev/tarn",
        source.replace(':', '/') + ".java");
  }

  /**
   * Runs a test on the mutant, and returns the assertion that fails, if one does.
   *
   * @param test has a static method {@code play(long, Path)}, which gets the number and a folder
   */
  public Optional<AssertionError> failure(Class<?> test, long number, Path folder)
      throws IOException, ReflectiveOperationException {
    return failure(List.of(this), test, number, folder);
  }

  /** The same, for several replacements in as many files. */
  public static Optional<AssertionError> failure(
      List<Mutant> mutants, Class<?> test, long number, Path folder)
      throws IOException, ReflectiveOperationException {
    List<String> options =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                Files.createDirectories(folder).toString()));
    for (Mutant mutant : mutants) {
      options.add(
          Files.writeString(folder.resolve(mutant.file().getFileName()), mutant.text()).toString());
    }
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options.toArray(String[]::new))
        != 0) {
      throw new AssertionError("the mutant does not compile");
    }
    Method play =
        new Loader(folder)
            .loadClass(test.getName())
            .getDeclaredMethod("play", long.class, Path.class);
    play.setAccessible(true);
    try {
      play.invoke(null, number, folder.resolve("mutant"));
      return Optional.empty();
    } catch (InvocationTargetException failure) {
      if (failure.getCause() instanceof AssertionError assertion) {
        return Optional.of(assertion);
      }
      throw failure;
    }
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
