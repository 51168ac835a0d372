package dev.tarn.catalog.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TimedSocketsTest {
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aWriteToAPeerThatDoesNotReadEnds() throws IOException {
    try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = new TimedSockets().createSocket()) {
      socket.connect(deaf.getLocalSocketAddress());
      socket.setSoTimeout(100);

      assertThatThrownBy(() -> socket.getOutputStream().write(new byte[64 << 20]))
          .isInstanceOf(SocketTimeoutException.class);
    }
  }
}
