package dev.tarn.engine.sharing;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.ForwardingRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.context.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The shares that a recipient had when its query began. Its rows stop coming once any has been
 * narrowed.
 */
public record Entitlement(Catalog catalog, RoleId recipient, List<Share> shares) {
  /** Absent for anyone else. */
  public static Optional<Entitlement> of(Context context) {
    if (!context.session().user().isRecipient()) {
      return Optional.empty();
    }
    RoleId recipient = context.login().role().id();
    return Optional.of(
        new Entitlement(
            context.lake().catalog(),
            recipient,
            Share.grantedTo(context.rules().whole(), recipient)));
  }

  public void require() {
    Rules rules = catalog.access().current();
    Map<ObjectId, Share> now =
        Share.grantedTo(rules, recipient).stream().collect(toMap(Share::id, share -> share));
    boolean stands =
        rules.role(recipient).filter(role -> role.is(Role.Attribute.LOGIN)).isPresent()
            && shares.stream()
                .allMatch(
                    then ->
                        Optional.ofNullable(now.get(then.id()))
                            .filter(
                                share ->
                                    share.equals(then) || share.items().containsAll(then.items()))
                            .isPresent());
    if (!stands) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied: your shares have changed since the query began")
          .withHint("Run it again.");
    }
  }

  public Rows guarding(Rows rows) {
    return new ForwardingRows(rows) {
      private boolean begun;

      @Override
      public boolean next() {
        boolean more = rows.next();
        if (more && begun) {
          require();
        }
        begun = true;
        return more;
      }

      @Override
      public void resume() {
        require();
        super.resume();
      }
    };
  }
}
