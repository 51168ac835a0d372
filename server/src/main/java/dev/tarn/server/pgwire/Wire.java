package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ByteSink;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's socket as buffered bytes. While the connection's thread is at work on a statement,
 * another may read ahead to learn whether the client is still there.
 */
final class Wire {
  static final int BUFFER_BYTES = 16 * 1024;

  private static final Logger LOG = LoggerFactory.getLogger(Wire.class);
  private static final int LINGER_MILLIS = 1000;

  private final Socket socket;
  private final ReentrantLock reading = new ReentrantLock();
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
  private boolean ended;
  private volatile boolean broken;
  private volatile boolean writing;

  Wire(Socket socket) {
    this.socket = socket;
  }

  void tune() {
    try {
      socket.setTcpNoDelay(true);
      socket.setKeepAlive(true);
    } catch (IOException failure) {
      throw lost();
    }
  }

  /** Whether the socket failed or its messages can no longer be told apart. */
  boolean isBroken() {
    return broken;
  }

  /** Marks an error as one after which the connection cannot go on. */
  TarnException breakWith(TarnException error) {
    broken = true;
    return error;
  }

  /** Waits for at least one byte, and returns how many it copied. */
  int read(byte[] target, int offset, int length) {
    reading.lock();
    try {
      if (!buffer.hasRemaining() && !fill(0)) {
        throw lost();
      }
      int count = Math.min(length, buffer.remaining());
      buffer.get(target, offset, count);
      return count;
    } finally {
      reading.unlock();
    }
  }

  /** Looks at bytes without taking them, if they come in time and fit in the buffer. */
  Optional<ByteBuffer> peek(int offset, int length, int waitMillis) {
    reading.lock();
    try {
      while (buffer.remaining() < (long) offset + length) {
        if (waitMillis == 0 || !fill(waitMillis)) {
          return Optional.empty();
        }
      }
      byte[] bytes = new byte[length];
      buffer.get(buffer.position() + offset, bytes);
      return Optional.of(ByteBuffer.wrap(bytes));
    } finally {
      reading.unlock();
    }
  }

  /** Whether the client has hung up. Any thread may ask, and it takes a millisecond at most. */
  boolean hasVanished() {
    if (!reading.tryLock()) {
      return false;
    }
    try {
      fill(1);
      return ended;
    } finally {
      reading.unlock();
    }
  }

  /** Returns whether more bytes came. A timeout of 0 is none. */
  private boolean fill(int timeoutMillis) {
    if (ended || buffer.remaining() == buffer.capacity()) {
      return false;
    }
    buffer.compact();
    try {
      socket.setSoTimeout(timeoutMillis);
      int count =
          socket.getInputStream().read(buffer.array(), buffer.position(), buffer.remaining());
      ended = count < 0;
      buffer.position(buffer.position() + Math.max(count, 0));
      return !ended;
    } catch (SocketTimeoutException quiet) {
      return false;
    } catch (IOException failure) {
      ended = true;
      return false;
    } finally {
      buffer.flip();
    }
  }

  void write(ByteSink bytes) {
    writing = true;
    try {
      bytes.writeTo(socket.getOutputStream());
    } catch (IOException failure) {
      throw lost();
    } finally {
      writing = false;
    }
  }

  boolean isWriting() {
    return writing;
  }

  /** Wakes a thread that waits for the client, and leaves the way open for a last message. */
  void stopReading() {
    try {
      socket.shutdownInput();
    } catch (IOException failure) {
      LOG.debug("The socket was closed already", failure);
    }
  }

  /**
   * Closing with input unread resets the connection, which can cost the client its last message.
   */
  void linger() {
    reading.lock();
    try {
      socket.shutdownOutput();
      long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LINGER_MILLIS);
      do {
        buffer.limit(0);
      } while (fill(LINGER_MILLIS) && deadline - System.nanoTime() > 0);
    } catch (IOException failure) {
      LOG.debug("The socket was closed already", failure);
    } finally {
      reading.unlock();
    }
  }

  void close() {
    try {
      socket.close();
    } catch (IOException failure) {
      LOG.debug("Could not close a socket", failure);
    }
  }

  private TarnException lost() {
    return breakWith(new TarnException(ErrorCode.CONNECTION_FAILURE, "the connection was lost"));
  }
}
