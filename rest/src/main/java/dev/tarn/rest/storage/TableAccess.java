package dev.tarn.rest.storage;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What one caller may do with one table's files.
 *
 * @param folders the table's, in canonical form; more than one only for a name staged several times
 * @param route the table's encoded path below the catalog's URI, such as {@code
 *     v1/main/namespaces/public/tables/t}
 * @param mayList whether every branch and tag is open to the user. All of them keep their files in
 *     the one folder, under names that only a listing gives away.
 * @param delegation the values of the request's X-Iceberg-Access-Delegation
 * @param client the request's X-Client-Version, or empty
 * @param borrowed the folders from which the table was imported, which may only be read
 */
public record TableAccess(
    String user,
    List<String> folders,
    Level level,
    String route,
    boolean mayList,
    Set<String> delegation,
    String client,
    List<String> borrowed) {
  private static final Pattern JAVA_BEFORE_1_9 = Pattern.compile("Apache Iceberg 1\\.[0-8]\\.");

  /** For a client that does not say what it is. */
  public TableAccess(
      String user,
      List<String> folders,
      Level level,
      String route,
      boolean mayList,
      Set<String> delegation) {
    this(user, folders, level, route, mayList, delegation, "");
  }

  /** For a table that has all its files in its own folders. */
  public TableAccess(
      String user,
      List<String> folders,
      Level level,
      String route,
      boolean mayList,
      Set<String> delegation,
      String client) {
    this(user, folders, level, route, mayList, delegation, client, List.of());
  }

  /** How far the caller is trusted with the files. */
  public enum Level {
    READ,
    /** May add files, but must not overwrite or delete one that a commit names. */
    ADD,
    /** May write the table on every branch. */
    WRITE
  }

  /** Those versions call the route before their first read, and without their login. */
  boolean canRefresh() {
    return !JAVA_BEFORE_1_9.matcher(client).lookingAt();
  }

  boolean asksOnlyForSigning() {
    return delegation.contains("remote-signing") && !delegation.contains("vended-credentials");
  }
}
