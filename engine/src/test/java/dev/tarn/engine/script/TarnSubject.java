package dev.tarn.engine.script;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Plays a script on a lake. */
class TarnSubject implements Script.Subject, AutoCloseable {
  private final LakeOptions options;
  private final Map<String, TestSession> sessions = new HashMap<>();
  private Lake lake;

  TarnSubject(LakeOptions options) {
    this.options = options;
    lake = Lake.open(options);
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
