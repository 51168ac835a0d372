package dev.tarn.engine.script;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Storing;
import dev.tarn.engine.TestSession;
import dev.tarn.testing.Script;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Plays a script on a lake. */
class TarnSubject implements Script.Subject, AutoCloseable {
  private final LakeOptions options;
  private final Map<String, TestSession> sessions = new HashMap<>();
  private final Storing storing;
  private final Consumer<Lake> afterEachStatement;
  private Lake lake;

  TarnSubject(LakeOptions options) {
    this(options, Storing.TAILS);
  }

  TarnSubject(LakeOptions options, Storing storing) {
    this.options = storing.applyTo(options);
    this.storing = storing;
    afterEachStatement = storing.afterEachStatement();
    lake = Lake.open(this.options);
  }

  @Override
  public boolean storesAsUsual() {
    return storing == Storing.TAILS;
  }

  Lake lake() {
    return lake;
  }

  @Override
  public Script.Outcome run(String connection, String sql) {
    try {
      TestSession.Answer answer =
          sessions
              .computeIfAbsent(
                  connection, unused -> new TestSession(lake, Script.Subject.userOf(connection)))
              .run(sql);
      return new Script.Outcome(answer.rows(), answer.tag(), "", "");
    } catch (TarnException failure) {
      Throwable cause = failure.getCause();
      String origin =
          failure.code() == ErrorCode.INTERNAL && cause != null
              ? " " + Arrays.stream(cause.getStackTrace()).limit(8).toList()
              : "";
      return new Script.Outcome(
          List.of(), "", failure.code().sqlState(), failure.getMessage() + origin);
    } finally {
      afterEachStatement.accept(lake);
    }
  }

  // The sessions are abandoned, not closed, so nothing of theirs is rolled back.
  @Override
  public void restart() {
    sessions.clear();
    lake.close();
    lake = Lake.open(options);
  }

  @Override
  public void close() {
    sessions.values().forEach(TestSession::close);
    lake.close();
  }
}
