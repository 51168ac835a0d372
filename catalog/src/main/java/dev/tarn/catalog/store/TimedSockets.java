package dev.tarn.catalog.store;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.SocketFactory;

/**
 * Sockets whose timeout holds for writes too. Otherwise a commit's documents, sent to a host that
 * has frozen or vanished, would block the node's only writer. pgJDBC makes this class by its name.
 */
public final class TimedSockets extends SocketFactory {
  /** A request that is written in smaller pieces alone fits the kernel's buffer. */
  private static final int MAY_BLOCK_BYTES = 4096;

  @Override
  public Socket createSocket() {
    return new Socket() {
      @Override
      public OutputStream getOutputStream() throws IOException {
        return new TimedOutput(this, super.getOutputStream());
      }
    };
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    throw onlyUnconnected();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress from, int fromPort)
      throws IOException {
    throw onlyUnconnected();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    throw onlyUnconnected();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort)
      throws IOException {
    throw onlyUnconnected();
  }

  private static IOException onlyUnconnected() {
    return new SocketException("only unconnected sockets are made");
  }

  private static final class TimedOutput extends FilterOutputStream {
    private static final int PIECE_BYTES = 256 * 1024;

    private final Socket socket;

    TimedOutput(Socket socket, OutputStream out) {
      super(out);
      this.socket = socket;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (length < MAY_BLOCK_BYTES || socket.getSoTimeout() == 0) {
        out.write(bytes, offset, length);
        return;
      }
      for (int sent = 0; sent < length; sent += PIECE_BYTES) {
        CompletableFuture<Boolean> inTime = new CompletableFuture<>();
        CompletableFuture<Void> unused =
            inTime
                .completeOnTimeout(false, socket.getSoTimeout(), TimeUnit.MILLISECONDS)
                .thenAccept(this::closeUnless);
        try {
          out.write(bytes, offset + sent, Math.min(PIECE_BYTES, length - sent));
        } catch (IOException failure) {
          throw inTime.isDone() ? new SocketTimeoutException("Write timed out") : failure;
        } finally {
          inTime.complete(true);
        }
      }
    }

    private void closeUnless(boolean inTime) {
      try {
        if (!inTime) {
          socket.close();
        }
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}
