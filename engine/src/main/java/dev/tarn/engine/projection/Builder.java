package dev.tarn.engine.projection;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.sharing.Projection;
import dev.tarn.catalog.sharing.Projections;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.ListedRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Client;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.audit.Effects;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.query.Ingredients;
import dev.tarn.engine.query.Pipeline;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Refreshes projections, each in a session of the user who asks, so that their limits and the logs
 * see it.
 */
final class Builder {
  private static final int MOST_RACES = 20;

  private final Lake lake;
  private final Set<Session> running = ConcurrentHashMap.newKeySet();

  /** Builds of one recipe wait for each other. Among nodes, the first to publish wins. */
  private final Cache<String, Object> turns =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  /**
   * What a recipe was worked out from. While all of that stands, its current projection is the
   * user's.
   *
   * @param main the head of main, if any commit there may mend a rule that has failed
   */
  record Basis(
      String recipe,
      Object rules,
      List<Ingredients.Input> inputs,
      Projection.Position position,
      Optional<CommitId> main) {}

  /** A projection, and why it is the right one. */
  record Built(Projection projection, Basis basis) {}

  private record Engine(String peer) implements Client {
    @Override
    public Door door() {
      return Door.REST;
    }

    @Override
    public void notice(Notice notice) {}

    @Override
    public InputStream copyIn(int columns, boolean binary) {
      throw new IllegalStateException("a refresh copies nothing");
    }

    @Override
    public OutputStream copyOut(int columns, boolean binary) {
      throw new IllegalStateException("a refresh copies nothing");
    }
  }

  Builder(Lake lake) {
    this.lake = lake;
  }

  /** {@code first} hears of it if there is no projection to start from. */
  Built persistently(Projector.Wish wish, String peer, Runnable first) {
    for (int purges = 0; ; purges++) {
      try {
        return refresh(wish, peer, first);
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE || purges == MOST_RACES) {
          throw failure;
        }
      }
    }
  }

  private Built refresh(Projector.Wish wish, String peer, Runnable first) {
    String name = Effects.qualified(Optional.of(wish.schema()), wish.name());
    AtomicReference<@Nullable Built> built = new AtomicReference<>();
    Session session =
        lake.connectAdmitted(
            wish.role(), wish.ref(), Map.of(Settings.ROLE, "none"), new Engine(peer));
    running.add(session);
    try (session) {
      session
          .perform(
              Statement.split("SELECT * FROM " + name).get(0),
              context -> {
                Built result = refresh(context, wish, name, first);
                built.set(result);
                return Result.of(
                    "SELECT",
                    new ListedRows(List.of(new Column("folder", SqlType.Simple.TEXT)), List.of()));
              })
          .rows()
          .ifPresent(Rows::close);
    } finally {
      running.remove(session);
    }
    return requireNonNull(built.get());
  }

  private Built refresh(Context context, Projector.Wish wish, String name, Runnable first) {
    CatalogSnapshot snapshot = context.transaction().snapshot();
    CommitId main = lake.resources().catalog().refs().find(Ref.MAIN).orElseThrow().commit();
    Object rules = context.rights().rules().version();
    Subject subject =
        Optional.of(context.rights())
            .filter(rights -> rights.role().id().equals(wish.role()))
            .flatMap(
                rights ->
                    Subject.named(
                        rights, lake.resources().warehouse(), snapshot, wish.schema(), wish.name()))
            .filter(
                found ->
                    found.entry().id().equals(wish.object())
                        && Securable.of(context.transaction().ref()).equals(wish.refIdentity()))
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.OBJECT_IN_USE,
                            "%s, or your rights to it, have just changed",
                            name)
                        .withHint("Load it again."));
    Projections store = lake.resources().catalog().projections();
    for (int races = 0; races < MOST_RACES; races++) {
      try (Pipeline pipeline = new Pipeline(context)) {
        Refresh refresh = new Refresh(pipeline, subject, name);
        if (store.current(refresh.recipe()).isEmpty()) {
          first.run();
        }
        synchronized (turns.get(refresh.recipe(), unused -> new Object())) {
          Optional<Projection> made =
              refresh.from(store.current(refresh.recipe()))
                  ? store.current(refresh.recipe())
                  : Optional.empty();
          if (made.isPresent()) {
            return new Built(
                made.get(),
                new Basis(
                    refresh.recipe(),
                    rules,
                    refresh.inputs(),
                    refresh.position(),
                    Optional.of(main).filter(unused -> refresh.hasFaultyRule())));
          }
        }
      }
    }
    throw new TarnException(
            ErrorCode.OBJECT_IN_USE, "other nodes keep replacing the files of %s", name)
        .withHint("Load it again.");
  }

  void cancelAll() {
    running.forEach(
        session -> session.cancel(ErrorCode.SHUTTING_DOWN, "the server is shutting down"));
  }
}
