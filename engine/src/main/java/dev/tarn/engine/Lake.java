package dev.tarn.engine;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.backup.Backup;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.LoginAttempt;
import dev.tarn.engine.access.Logins;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.audit.LoginWitness;
import dev.tarn.engine.audit.Trail;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Feeds;
import dev.tarn.engine.context.Mandate;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.context.SessionUser;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.roles.Passwords;
import dev.tarn.engine.shares.Backend;
import dev.tarn.engine.shares.Backends;
import dev.tarn.engine.shares.RoleDefaults;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.table.backup.BackupKeeper;
import dev.tarn.table.check.WarehouseCheck;
import dev.tarn.table.upkeep.Budget;
import dev.tarn.table.upkeep.UpkeepService;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** An open lake. Several processes may have the same one open. */
public final class Lake implements AutoCloseable {
  public static final String DATABASE = "lake";
  public static final String SUPERUSER = Role.FOUNDER;

  private final Resources resources;
  private final Logins logins;
  private final LoginWitness witness;
  private final Backends backends = new Backends();
  private final SystemCatalog system = new SystemCatalog();
  private final Commands commands = StandardCommands.all(system);

  private Lake(LakeOptions options) {
    resources = Resources.open(options, system);
    logins = new Logins(resources.catalog(), resources.clock());
    witness = new LoginWitness(resources.catalog());
    logins.reportTo(witness);
  }

  /** Whether the folder holds a lake. */
  public static boolean exists(LakeOptions options) {
    return Resources.exists(options);
  }

  /** Opens a lake, making it if it is missing. */
  public static Lake open(LakeOptions options, Extension... extensions) {
    Lake lake = new Lake(options);
    for (Extension extension : extensions) {
      extension.install(lake, lake.commands, lake.system);
    }
    return lake;
  }

  /**
   * Starts a session for a user who has proved who they are.
   *
   * @param database {@code lake}, or {@code lake/} and a branch or tag
   * @param settings such as {@code TimeZone}; RESET returns to them. They override those of ALTER
   *     ROLE
   */
  public Session connect(
      String user, String database, Map<String, String> settings, Client client) {
    resources.catalog().audit().awaitRoom();
    try {
      return open(rights(user), database, settings, client, Optional.empty());
    } catch (TarnException refusal) {
      witness.refusedSession(user, client, refusal);
      throw refusal;
    }
  }

  /** Starts a session on main for a pipeline, with the rights of the role that owns it. */
  public Session connectFor(
      Mandate mandate, Role owner, Map<String, String> settings, Client client) {
    Catalog catalog = resources.catalog();
    catalog.audit().awaitRoom();
    return open(
        Rights.ofOwner(catalog, catalog.access().current(), owner),
        DATABASE,
        settings,
        client,
        Optional.of(mandate));
  }

  /** Tells sessions what to show as {@code max_connections}. The server holds clients to it. */
  public void announceMaxConnections(int most) {
    backends.setMaxConnections(most);
  }

  /** Tells jobs where this node's Iceberg REST catalog is. */
  public void announceCatalog(String url) {
    resources.setCatalogUrl(url);
  }

  /**
   * As {@link #connect}, for work that a request has been admitted to. Its role need not be one
   * that logs in.
   */
  public Session connectAdmitted(
      RoleId role, String ref, Map<String, String> settings, Client client) {
    Catalog catalog = resources.catalog();
    Rules rules = catalog.access().current();
    catalog.audit().awaitRoom();
    Role user =
        rules
            .role(role)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.INVALID_AUTHORIZATION, "the role has been dropped"));
    return open(
        Rights.ofOwner(catalog, rules, user),
        DATABASE + "/" + ref,
        settings,
        client,
        Optional.empty());
  }

  private Session open(
      Rights user,
      String database,
      Map<String, String> settings,
      Client client,
      Optional<Mandate> mandate) {
    Role role = user.role();
    Ref ref = refOf(database, user);
    Map<String, String> values = RoleDefaults.atLogin(user);
    values.putAll(settings);
    Settings initial = Settings.startingWith(values);
    Trail trail = new Trail(resources.catalog().audit(), role, client);
    Running.Current current = new Running.Current();
    Backend backend =
        backends.open(role.id(), client, resources.clock().instant(), current::cancel);
    try {
      SessionState state =
          new SessionState(
              resources,
              new SessionUser(resources.catalog(), role, trail, backends, backend, mandate),
              ref,
              initial);
      state.identify().acting().require(Privilege.USAGE, ref);
      witness.openedSession(trail.actor(), client, ref);
      return new Session(resources, commands, system, state, client, current);
    } catch (RuntimeException failure) {
      backends.close(backend);
      throw failure;
    }
  }

  /**
   * The database for work that needs no branch of its own: main, unless that is closed to the user.
   *
   * @param subject a branch or tag to stay off if possible, since a session cannot drop its own
   */
  public String databaseOpenTo(Rights user, Optional<String> subject) {
    Predicate<Ref> open = ref -> user.holds(Privilege.USAGE, Securable.of(ref));
    if (open.test(refOf(DATABASE, user))) {
      return DATABASE;
    }
    return user.knownRefs().stream()
        .filter(open)
        .map(Ref::name)
        .min(Comparator.comparing(name -> subject.equals(Optional.of(name))))
        .map(name -> DATABASE + "/" + name)
        .orElse(DATABASE);
  }

  private Ref refOf(String database, Rights user) {
    String prefix = DATABASE + "/";
    if (!database.equals(DATABASE) && !database.startsWith(prefix)) {
      throw new TarnException(
              ErrorCode.UNDEFINED_DATABASE, "database \"%s\" does not exist", database)
          .withHint("The database is lake, or lake/ and a branch or tag.");
    }
    String name = database.equals(DATABASE) ? Ref.MAIN : database.substring(prefix.length());
    return resources
        .catalog()
        .refs()
        .find(name)
        .filter(ref -> !user.isRecipient() || ref.name().equals(Ref.MAIN))
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_DATABASE, "branch or tag \"%s\" does not exist", name));
  }

  /** Gives the superuser a password, and returns true, unless they have one. */
  public boolean setFirstPassword(String password) {
    return Passwords.setFirst(resources.catalog(), password);
  }

  public void setPassword(String user, String password) {
    Passwords.set(resources.catalog(), user, password);
  }

  /** What a user may do now. Throws if there is no such user, or they may not log in. */
  public Rights rights(String user) {
    return Rights.admit(resources.catalog(), user);
  }

  public Feeds feeds() {
    return system.feeds();
  }

  public Logins logins() {
    return logins;
  }

  /** Audits a login that a door has turned away without asking {@link #logins}. */
  public void witness(LoginAttempt attempt) {
    witness.accept(attempt);
  }

  /** The words with which each kind of statement begins, such as {@code drop table}. */
  public Set<String> statementBeginnings() {
    return commands.beginnings();
  }

  /** Throws unless the metadata database answers. */
  public void ping() {
    resources.catalog().ping();
  }

  /** Verifies that every file which any commit reaches is there and intact. It reads them all. */
  public CheckReport check() {
    return check(false);
  }

  /** With {@code repairs}, it writes anew the metadata files of which the catalog has copies. */
  public CheckReport check(boolean repairs) {
    WarehouseCheck check = WarehouseCheck.run(resources.warehouse(), repairs);
    return new CheckReport(
        check.tables(),
        check.files(),
        check.findings().stream()
            .map(each -> new CheckReport.Finding(each.text(), each.affected(), each.remedy()))
            .toList(),
        check.repaired(),
        check.misplaced());
  }

  /**
   * Copies the metadata to a file, whose tables' files are then kept for so long, or else to the
   * warehouse.
   */
  public BackupReport backUp(Optional<Path> file, Duration life) {
    BackupKeeper keeper = new BackupKeeper(resources.warehouse(), SUPERUSER, new Cancellation());

    Backup backup = file.map(path -> keeper.toFile(path, life)).orElseGet(keeper::toWarehouse);
    return new BackupReport(
        backup.id(),
        backup.commit(),
        BackupKeeper.placeOf(backup, resources.warehouse().storage()),
        backup.bytes().orElseThrow(),
        backup.expiresAt());
  }

  /** A sentence for each kind of background work that waits for the operator. */
  public List<String> suspensions() {
    return resources.catalog().suspensions().all().stream()
        .map(each -> each.describe() + ". " + each.remedy())
        .toList();
  }

  /** Starts upkeep in the background. It must be closed before the lake is. */
  public UpkeepService startUpkeep(Budget budget) {
    return UpkeepService.start(resources.warehouse(), budget, resources::spareDuck);
  }

  /** The layers beneath SQL, for what is built beside it. */
  public Resources resources() {
    return resources;
  }

  @Override
  public void close() {
    try (resources) {
      resources.catalog().audit().close();
    }
  }
}
