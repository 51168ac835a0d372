package dev.tarn.engine.shares;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ContentionTest {
  private final Contention contention = new Contention();
  private final AtomicInteger runs = new AtomicInteger();

  private String run(boolean repeatable, Runnable meanwhile) {
    return contention.run(
        RoleId.FOUNDER,
        () -> {
          if (runs.incrementAndGet() > 1) {
            return "done";
          }
          meanwhile.run();
          throw new TarnException(ErrorCode.OUT_OF_MEMORY, "out of memory");
        },
        () -> repeatable,
        new Cancellation());
  }

  private void anotherStatement() {
    contention.run(new RoleId(20_000), () -> "other", () -> true, new Cancellation());
  }

  @Test
  void aStatementThatRanShortInCompanyRunsAgain() {
    assertThat(run(true, this::anotherStatement)).isEqualTo("done");
  }

  @Test
  void oneThatWasAloneHasOnlyItselfToBlame() {
    assertThatThrownBy(() -> run(true, () -> {})).hasMessage("out of memory");
  }

  @Test
  void oneThatHasChangedSomethingIsNotRepeated() {
    assertThatThrownBy(() -> run(false, this::anotherStatement)).hasMessage("out of memory");
  }
}
