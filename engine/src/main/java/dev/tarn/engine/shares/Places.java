package dev.tarn.engine.shares;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** The statements that are running on this node, as they count against their roles' limits. */
public final class Places {
  private final Set<Place> taken = new HashSet<>();

  /** One statement's. */
  public final class Place implements AutoCloseable {
    private final RoleId user;
    private final Set<RoleId> roles;

    private Place(RoleId user, Set<RoleId> roles) {
      this.user = user;
      this.roles = roles;
    }

    @Override
    public void close() {
      synchronized (Places.this) {
        taken.remove(this);
      }
    }
  }

  /**
   * Throws if one of the user's roles has no place left.
   *
   * @param own how many statements the user alone may run, or 0 for any number
   */
  public synchronized Place take(RoleId user, Allowance allowance, long own) {
    allowance
        .pools()
        .forEach(
            (role, size) ->
                requireRoom(
                    size, place -> place.roles.contains(role.id()), "role \"" + role.name() + '"'));
    if (own > 0) {
      requireRoom(own, place -> place.user.equals(user), "this user");
    }
    Place place = new Place(user, allowance.roles());
    taken.add(place);
    return place;
  }

  private void requireRoom(long size, Predicate<Place> counts, String whose) {
    if (taken.stream().filter(counts).count() >= size) {
      throw new TarnException(
              ErrorCode.OVER_ALLOWANCE,
              "too many statements at once for %s: max_concurrent_statements is %d",
              whose,
              size)
          .withHint("Try again when one has ended. A result that is still open counts as one.");
    }
  }
}
