package dev.tarn.testing;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Passes TCP on to a port of loopback, and counts the bytes that come back. */
public final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicLong received = new AtomicLong();
  private final int target;

  public Relay(String endpoint) throws IOException {
    target = URI.create(endpoint).getPort();
    threads.execute(this::accept);
  }

  public String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  /** The bytes of all replies since the last call, headers included. */
  public long takeCount() {
    return received.getAndSet(0);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
        sockets.addAll(List.of(client, server));
        threads.execute(() -> pass(client, server, new AtomicLong()));
        threads.execute(() -> pass(server, client, received));
      }
    } catch (IOException closed) {
      // The relay has ended.
    }
  }

  private static void pass(Socket from, Socket to, AtomicLong count) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      InputStream in = from.getInputStream();
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        count.addAndGet(length);
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException hungUp) {
      // Either side's end is the other's too.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdown();
  }
}
