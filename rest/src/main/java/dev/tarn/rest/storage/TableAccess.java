package dev.tarn.rest.storage;

import java.util.List;
import java.util.Set;

/**
 * What one caller may do with one table's files.
 *
 * @param folders the table's, in canonical form; more than one only for a name staged several times
 * @param route the table's encoded path below the catalog's URI, such as {@code
 *     v1/main/namespaces/public/tables/t}
 * @param mayList whether every branch and tag is open to the user. All of them keep their files in
 *     the one folder, under names that only a listing gives away.
 * @param delegation the values of the request's X-Iceberg-Access-Delegation
 */
public record TableAccess(
    String user,
    List<String> folders,
    Level level,
    String route,
    boolean mayList,
    Set<String> delegation) {
  /** How far the caller is trusted with the files. */
  public enum Level {
    READ,
    /** May add files, but must not overwrite or delete one that a commit names. */
    ADD,
    /** May write the table on every branch. */
    WRITE
  }

  boolean asksOnlyForSigning() {
    return delegation.contains("remote-signing") && !delegation.contains("vended-credentials");
  }
}
