package dev.tarn.catalog.access;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.ObjectId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The changes of rules that a transaction has made so far. It is immutable, so a savepoint is a
 * reference to it.
 */
public final class RuleEdits {
  public static final RuleEdits NONE = new RuleEdits(Map.of(), Map.of(), Map.of());

  /**
   * A change, with what it was made against. Either side is absent where there is no such thing.
   */
  record Edit<T>(Optional<T> before, Optional<T> after) {}

  private final Map<RoleId, Edit<Role>> roles;
  private final Map<Securable, Edit<Acl>> acls;
  private final Map<String, Edit<StoredToken>> tokens;

  private RuleEdits(
      Map<RoleId, Edit<Role>> roles,
      Map<Securable, Edit<Acl>> acls,
      Map<String, Edit<StoredToken>> tokens) {
    this.roles = roles;
    this.acls = acls;
    this.tokens = tokens;
  }

  public boolean isEmpty() {
    return roles.isEmpty() && acls.isEmpty() && tokens.isEmpty();
  }

  /** Leaves out the rules of new objects that will not be committed after all. */
  public RuleEdits forObjectsThat(Predicate<ObjectId> exist) {
    Map<Securable, Edit<Acl>> kept = new HashMap<>(acls);
    kept.entrySet()
        .removeIf(
            edit ->
                edit.getValue().before().isEmpty()
                    && edit.getKey().object().filter(exist.negate()).isPresent());
    return new RuleEdits(roles, kept, tokens);
  }

  /**
   * Makes the edits part of a commit, which is rejected if what they were made against has changed.
   */
  public Attachment asAttachment() {
    return new RuleWriter(this);
  }

  Map<RoleId, Edit<Role>> roles() {
    return roles;
  }

  Map<Securable, Edit<Acl>> acls() {
    return acls;
  }

  Map<String, Edit<StoredToken>> tokens() {
    return tokens;
  }

  RuleEdits role(RoleId id, Edit<Role> edit) {
    return new RuleEdits(followedBy(roles, Map.of(id, edit)), acls, tokens);
  }

  RuleEdits acls(Map<Securable, Edit<Acl>> edits) {
    return new RuleEdits(roles, followedBy(acls, edits), tokens);
  }

  RuleEdits token(String id, Edit<StoredToken> edit) {
    return new RuleEdits(roles, acls, followedBy(tokens, Map.of(id, edit)));
  }

  private static <K, T> Map<K, Edit<T>> followedBy(Map<K, Edit<T>> earlier, Map<K, Edit<T>> later) {
    Map<K, Edit<T>> all = new HashMap<>(earlier);
    later.forEach(
        (key, edit) -> {
          Edit<T> whole = new Edit<>(earlier.getOrDefault(key, edit).before(), edit.after());
          all.compute(key, (unused, old) -> whole.before().equals(whole.after()) ? null : whole);
        });
    return all;
  }
}
