package dev.tarn.server.signon;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SearchResultEntry;
import com.unboundid.ldap.sdk.SearchScope;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.signon.Assertion;
import dev.tarn.engine.signon.SignOn;
import dev.tarn.engine.signon.UserNames;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a user's entry, and binds as it with their password. No DN is made from a name: the
 * directory gives it.
 */
public final class LdapDirectory implements SignOn.Directory {
  private static final Logger LOG = LoggerFactory.getLogger(LdapDirectory.class);
  private static final String PROVIDER = "ldap";
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(dn|user)}");
  private static final String UUID_ATTRIBUTE = "entryUUID";
  private static final String ACTIVE_DIRECTORY_UUID = "objectGUID";
  private static final String NO_ATTRIBUTES = "1.1";

  /**
   * What a directory says about itself. Its other refusals, as of a locked account, are verdicts.
   */
  private static final Set<ResultCode> OUTAGES =
      Set.of(ResultCode.BUSY, ResultCode.UNAVAILABLE, ResultCode.OTHER);

  private final LdapOptions options;
  private final LdapServers servers;
  private final Filter userFilter;

  /** Throws if the options are unfit. It connects only for a login, and waits {@code patience}. */
  public LdapDirectory(LdapOptions options, Duration patience) {
    this.options = options;
    this.servers = new LdapServers(options.urls(), options.authorities(), patience);
    this.userFilter = filter("--ldap-user-filter", options.userFilter());
    filter("--ldap-group-filter", groupFilter("dn", "user"));
    requireDn("--ldap-user-base", options.userBase());
    options.groupBase().ifPresent(base -> requireDn("--ldap-group-base", base));
    if (!PLACEHOLDER.matcher(options.groupFilter()).find()) {
      throw invalid(
          "--ldap-group-filter has neither {dn} nor {user}, so all would be in each group");
    } else if (options.mapping().givesRoles() && options.groupBase().isEmpty()) {
      throw invalid("--ldap-roles needs --ldap-group-base");
    }
    options.searcher().ifPresent(LdapDirectory::password);
  }

  @CanIgnoreReturnValue
  private static Filter filter(String flag, String text) {
    try {
      return Filter.create(text);
    } catch (LDAPException malformed) {
      throw invalid(flag + " is not an LDAP filter: " + malformed.getMessage());
    }
  }

  private static void requireDn(String flag, String text) {
    if (text.isEmpty() || !DN.isValidDN(text)) {
      throw invalid(flag + " must be a distinguished name, such as ou=people,dc=example,dc=com");
    }
  }

  @CanIgnoreReturnValue
  private static String password(LdapOptions.Searcher searcher) {
    try {
      return Files.readString(searcher.passwordFile())
          .lines()
          .findFirst()
          .filter(line -> !line.isEmpty())
          .orElseThrow(() -> invalid("--ldap-bind-password-file is empty"));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read --ldap-bind-password-file");
    }
  }

  private static TarnException invalid(String message) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "%s", message);
  }

  @Override
  public Optional<Assertion> bind(String name, String password) {
    // To many directories, a bind without a password is an anonymous one, and succeeds.
    if (password.isEmpty()) {
      return Optional.empty();
    }
    try (LDAPConnection connection = servers.connect().orElseThrow(LdapDirectory::unavailable)) {
      bindAsSearcher(connection);
      Optional<SearchResultEntry> user = find(connection, name);
      if (user.isEmpty()) {
        // The same round trip as for a user who exists, without their password.
        accepts(connection, "cn=" + UUID.randomUUID() + "," + options.userBase(), "none");
        return Optional.empty();
      }
      return accepts(connection, user.get().getDN(), password)
          ? Optional.of(assertion(name, user.get(), groups(connection, user.get(), name)))
          : Optional.empty();
    } catch (LDAPException failure) {
      throw outage("answer", failure);
    }
  }

  private void bindAsSearcher(LDAPConnection connection) {
    try {
      connection.bind(
          options.searcher().map(LdapOptions.Searcher::dn).orElse(""),
          options.searcher().map(LdapDirectory::password).orElse(""));
    } catch (LDAPException failure) {
      throw outage("accept the server's own bind (see --ldap-bind-dn)", failure);
    } catch (TarnException unreadable) {
      LOG.warn("{}", unreadable.getMessage());
      throw unavailable();
    }
  }

  /**
   * A directory also matches names that differ by spaces or in their Unicode form, and each such
   * spelling would have its own free guesses.
   */
  private Optional<SearchResultEntry> find(LDAPConnection connection, String name)
      throws LDAPException {
    String attribute = options.userAttribute();
    List<SearchResultEntry> found =
        connection
            .search(
                options.userBase(),
                SearchScope.SUB,
                Filter.createANDFilter(Filter.createEqualityFilter(attribute, name), userFilter),
                Stream.concat(
                        Stream.of(attribute, UUID_ATTRIBUTE, ACTIVE_DIRECTORY_UUID),
                        options.mapping().sources().stream())
                    .toArray(String[]::new))
            .getSearchEntries();
    if (found.size() > 1) {
      LOG.warn(
          "{} and {} have the same name, so neither can log in",
          found.get(0).getDN(),
          found.get(1).getDN());
      return Optional.empty();
    }
    return found.stream()
        .filter(
            entry ->
                values(entry, attribute).stream().map(UserNames::folded).anyMatch(name::equals))
        .findAny();
  }

  @CanIgnoreReturnValue
  private static boolean accepts(LDAPConnection connection, String dn, String password)
      throws LDAPException {
    try {
      return connection.bind(dn, password).getResultCode().equals(ResultCode.SUCCESS);
    } catch (LDAPException refusal) {
      ResultCode code = refusal.getResultCode();
      if (code.isClientSideResultCode() || OUTAGES.contains(code)) {
        throw refusal;
      }
      return false;
    }
  }

  /** A group's name is the first part of its DN. Its other names could be anyone's to add. */
  private Set<String> groups(LDAPConnection connection, Entry user, String name)
      throws LDAPException {
    Set<String> names = new HashSet<>();
    if (options.groupBase().isPresent()) {
      bindAsSearcher(connection);
      String spelled =
          values(user, options.userAttribute()).stream()
              .filter(value -> UserNames.folded(value).equals(name))
              .findFirst()
              .orElseThrow();
      for (Entry group :
          connection
              .search(
                  options.groupBase().get(),
                  SearchScope.SUB,
                  groupFilter(user.getDN(), spelled),
                  NO_ATTRIBUTES)
              .getSearchEntries()) {
        names.add(UserNames.folded(group.getRDN().getAttributeValues()[0]));
      }
    }
    return names;
  }

  private String groupFilter(String dn, String name) {
    return PLACEHOLDER
        .matcher(options.groupFilter())
        .replaceAll(
            place ->
                Matcher.quoteReplacement(
                    Filter.encodeValue(place.group(1).equals("dn") ? dn : name)));
  }

  private Assertion assertion(String name, Entry user, Set<String> groups) throws LDAPException {
    return new Assertion(
        PROVIDER,
        subject(user),
        name,
        options.mapping().roles(group -> groups.contains(UserNames.folded(group))),
        options.mapping().properties(attribute -> oneOrMany(values(user, attribute))),
        Optional.empty());
  }

  /** A DN changes when its entry moves, and passes to whoever next has the name. An id does not. */
  private static String subject(Entry user) throws LDAPException {
    if (user.hasAttribute(UUID_ATTRIBUTE)) {
      return user.getAttributeValue(UUID_ATTRIBUTE);
    }
    return user.hasAttribute(ACTIVE_DIRECTORY_UUID)
        ? HexFormat.of().formatHex(user.getAttributeValueBytes(ACTIVE_DIRECTORY_UUID))
        : user.getParsedDN().toNormalizedString();
  }

  private static List<String> values(Entry entry, String attribute) {
    return Stream.ofNullable(entry.getAttributeValues(attribute))
        .flatMap(Stream::of)
        .sorted()
        .toList();
  }

  private static Optional<?> oneOrMany(List<String> values) {
    return values.size() > 1 ? Optional.of(values) : values.stream().findAny();
  }

  /** The library's message can quote a request, so the log has only the result's name. */
  private static TarnException outage(String didNot, LDAPException failure) {
    LOG.warn("The directory did not {}: {}", didNot, failure.getResultCode());
    return unavailable();
  }

  private static TarnException unavailable() {
    return new TarnException(
            ErrorCode.CONNECTION_FAILURE, "the directory could not check the password")
        .withHint("The server's log says why.");
  }
}
