package dev.tarn.server.signon;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Where a directory is, and how people and their groups are found in it.
 *
 * @param urls replicas, which are tried in this order
 * @param authorities a PEM file, to be trusted in place of Java's own
 * @param searcher who searches; without one, searches are anonymous
 * @param userFilter what an entry must match besides its name
 * @param groupFilter in which {@code {dn}} and {@code {user}} stand for the user's entry and name
 */
public record LdapOptions(
    List<String> urls,
    Optional<Path> authorities,
    Optional<Searcher> searcher,
    String userBase,
    String userAttribute,
    String userFilter,
    Optional<String> groupBase,
    String groupFilter,
    Mapping mapping) {
  public static final String DEFAULT_USER_ATTRIBUTE = "uid";
  public static final String DEFAULT_USER_FILTER = "(objectClass=*)";
  public static final String DEFAULT_GROUP_FILTER =
      "(|(member={dn})(uniqueMember={dn})(memberUid={user}))";

  /** The server's own account in the directory. The file is read at each login. */
  public record Searcher(String dn, Path passwordFile) {}
}
