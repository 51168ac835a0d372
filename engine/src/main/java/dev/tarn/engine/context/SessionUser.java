package dev.tarn.engine.context;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RuleEdits;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.audit.Outcome;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.audit.Trail;
import dev.tarn.engine.shares.Allowance;
import dev.tarn.engine.shares.Backend;
import dev.tarn.engine.shares.Backends;
import java.util.Map;
import java.util.Optional;

/**
 * Whose a session is: their name and limits as of its latest statement, and their marks on the
 * node.
 */
public final class SessionUser {
  private final Catalog catalog;
  private final Trail trail;
  private final Backends backends;
  private final Backend backend;
  private final Optional<Mandate> mandate;
  private final boolean recipient;
  private String name;
  private Map<String, String> facts = Map.of();
  private Allowance allowance = Allowance.NONE;

  public SessionUser(
      Catalog catalog,
      Role user,
      Trail trail,
      Backends backends,
      Backend backend,
      Optional<Mandate> mandate) {
    this.mandate = mandate;
    this.catalog = catalog;
    this.name = user.name();
    this.recipient = user.is(Role.Attribute.RECIPIENT);
    this.trail = trail;
    this.backends = backends;
    this.backend = backend;
  }

  /** Throws unless they may still be in the lake, and act as the role that they have chosen. */
  Identity identify(Rules rules, Optional<String> chosenRole, RelationColumns columns) {
    Role role =
        rules
            .role(backend.user())
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.INVALID_AUTHORIZATION, "role \"%s\" has been dropped", name));
    // The REST catalog has admitted its caller for this one request, who may be a job's owner.
    Rights rights =
        mandate.isPresent() || backend.door() == Door.REST
            ? Rights.ofOwner(catalog, rules, role)
            : Rights.admit(catalog, rules, role);
    Identity identity = new Identity(rights.seeing(columns), chosenRole);
    name = role.name();
    facts = identity.settings(backends.maxConnections());
    allowance = Allowance.of(rules.under(RuleEdits.NONE), role.id(), identity.acting().role().id());
    trail.identified(name, identity.acting().user());
    return identity;
  }

  String name() {
    return name;
  }

  /** The settings, with what follows from who the user is. */
  Settings complete(Settings settings) {
    return settings.knowing(facts, allowance.ceilings());
  }

  /** Whether a recipient has logged in. A superuser can also act as one. */
  public boolean isRecipient() {
    return recipient;
  }

  public Allowance allowance() {
    return allowance;
  }

  /** Present if the session is a pipeline's. */
  public Optional<Mandate> mandate() {
    return mandate;
  }

  public Trail trail() {
    return trail;
  }

  public Backend backend() {
    return backend;
  }

  /** This node's sessions. */
  public Backends backends() {
    return backends;
  }

  /** A transaction without a statement is not counted, nor are a pipeline's polls. */
  void ended(Outcome outcome, Optional<CommitId> commit) {
    trail.ended(outcome, commit);
    if ((backend.hasWorked() && mandate.isEmpty()) || commit.isPresent()) {
      backends.tally().countTransaction(outcome == Outcome.COMMITTED);
    }
  }

  void leave() {
    backends.close(backend);
  }
}
