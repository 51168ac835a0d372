package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shell in a real terminal, which tmux provides. */
class ShellTest {
  @TempDir Path folder;
  private Tarn tarn;

  @BeforeEach
  void startShell() {
    Path tmux =
        Programs.require("tmux", "Install tmux, or micromamba so that scripts/test installs it.");
    Tarn.in(folder)
        .csv("CREATE TABLE customers AS SELECT 'Oslo' AS hometown, 7 AS \"Lucky Number\"");
    tarn = Tarn.in(folder).with("TMUX_PROGRAM", tmux.toString()).with("SHELL", "/bin/sh");
    // Without the trap, Ctrl-C would also end the sh around the program.
    tmux(
        "new-session -d -x 120 -y 100 'trap : INT; \"$TARN\" sql --history history; echo \"ended with $?\"; cat'");
    await("tarn=>$");
  }

  @AfterEach
  void stopShell() {
    if (tarn != null) {
      tmux("kill-server");
    }
  }

  @Test
  void completesKeywordsTablesAndColumnsOverSeveralLines() {
    type("SELE\t* fro\tcust\t\n");
    await("SELECT \\* from customers\\s+->$");
    type("WHERE homet\t= 'Oslo' AND luc\t= 7;\n");
    await("WHERE hometown = 'Oslo' AND \"Lucky Number\" = 7;.*Oslo +\\| +7.*\\(1 row\\)");
  }

  @Test
  void survivesAnErrorAndCancelsWithCtrlC() {
    type("SELECT nothing;\n");
    await("ERROR.*tarn=>$");
    type("BEGIN; SELECT max(hash(range)) FROM range(100000000000);\n");
    await("\nBEGIN$");
    await("canceling statement.*tarn=!>", () -> tmux("send-keys C-c"));
    type("ROLLBACK; COPY customers FROM STDIN;\n");
    await("Enter the rows");
    type("Lima\t8\n\\.\n");
    await("COPY 1\\s+tarn=>$");
    tmux("send-keys C-d");
    await("ended with 0");
  }

  @Test
  void theHistoryIsPrivateAndKeepsNoPassword() throws IOException {
    type("ALTER USER admin PASSWORD 'hunter2';\n");
    await("hunter2';.*tarn=>$");
    type("SELECT 'kept!!';\n");
    await("1 row\\)\\s+tarn=>$");
    type("\\q\n");
    await("ended with 0");
    assertThat(folder.resolve("history"))
        .content()
        .contains("SELECT 'kept!!';")
        .doesNotContain("hunter2");
    assertThat(Files.getPosixFilePermissions(folder.resolve("history")))
        .allMatch(right -> right.name().startsWith("OWNER"));
  }

  private void type(String keys) {
    // tmux takes a semicolon at the end of an argument for its own, so the keys go in as a buffer.
    tarn.reading(keys).shell("\"$TMUX_PROGRAM\" -S socket load-buffer - \\; paste-buffer").ok();
  }

  private void await(String regex) {
    await(regex, () -> {});
  }

  private void await(String regex, Runnable meanwhile) {
    Pattern pattern = Pattern.compile(regex, Pattern.DOTALL);
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    String screen;
    do {
      meanwhile.run();
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      screen = tmux("capture-pane -p").strip();
    } while (!pattern.matcher(screen).find() && Instant.now().isBefore(deadline));
    assertThat(screen).containsPattern(pattern);
  }

  private String tmux(String command) {
    return tarn.shell("\"$TMUX_PROGRAM\" -f /dev/null -S socket " + command).ok();
  }
}
