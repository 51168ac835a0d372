package dev.tarn.engine;

import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Role;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Logins;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.context.SystemObjects;
import dev.tarn.engine.roles.Passwords;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.table.WarehouseCheck;
import dev.tarn.table.upkeep.Budget;
import dev.tarn.table.upkeep.UpkeepService;
import java.util.Map;
import java.util.Set;

/** An open lake. Several processes may have the same one open. */
public final class Lake implements AutoCloseable {
  public static final String DATABASE = "lake";
  public static final String SUPERUSER = Role.FOUNDER;

  private final Resources resources;
  private final Logins logins;
  private final Commands commands = StandardCommands.all();
  private final SystemObjects system = new SystemCatalog();

  private Lake(LakeOptions options) {
    resources = Resources.open(options, system);
    logins = new Logins(resources.catalog(), resources.clock());
  }

  /** Whether the folder holds a lake. */
  public static boolean exists(LakeOptions options) {
    return Resources.exists(options);
  }

  /** Opens a lake, making it if it is missing. */
  public static Lake open(LakeOptions options) {
    return new Lake(options);
  }

  /**
   * Starts a session for a user who has proved who they are.
   *
   * @param database {@code lake}, or {@code lake/} and a branch or tag
   * @param settings such as {@code TimeZone}; RESET returns to them
   */
  public Session connect(
      String user, String database, Map<String, String> settings, Client client) {
    Role role = rights(user).role();
    Ref ref = refOf(database);
    Settings initial = Settings.startingWith(settings);
    SessionState state = new SessionState(resources, role, ref, initial);
    state.identify().acting().require(Privilege.USAGE, ref);
    return new Session(resources, commands, system, state, client);
  }

  private Ref refOf(String database) {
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
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_DATABASE, "branch or tag \"%s\" does not exist", name));
  }

  /** Gives the superuser a password, and returns true, unless they have one. */
  public boolean setFirstPassword(String password) {
    return Passwords.setFirst(resources.catalog().access(), password);
  }

  public void setPassword(String user, String password) {
    Passwords.set(resources.catalog().access(), user, password);
  }

  /** What a user may do now. Throws if there is no such user, or they may not log in. */
  public Rights rights(String user) {
    return Rights.admit(resources.catalog(), user);
  }

  public Logins logins() {
    return logins;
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
    WarehouseCheck check = WarehouseCheck.run(resources.warehouse());
    return new CheckReport(check.tables(), check.files(), check.problems());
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
    resources.close();
  }
}
