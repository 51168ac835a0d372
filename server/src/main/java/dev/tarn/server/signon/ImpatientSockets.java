package dev.tarn.server.signon;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import javax.net.SocketFactory;

/**
 * Sockets whose reads time out from the start. The LDAP library's own wait for ever in a TLS
 * handshake.
 */
final class ImpatientSockets extends SocketFactory {
  private final SocketFactory sockets;
  private final Duration patience;

  ImpatientSockets(SocketFactory sockets, Duration patience) {
    this.sockets = sockets;
    this.patience = patience;
  }

  private Socket limited(Socket socket) throws IOException {
    socket.setSoTimeout((int) patience.toMillis());
    return socket;
  }

  @Override
  public Socket createSocket() throws IOException {
    return limited(sockets.createSocket());
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return limited(sockets.createSocket(host, port));
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return limited(sockets.createSocket(host, port));
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress from, int fromPort)
      throws IOException {
    return limited(sockets.createSocket(host, port, from, fromPort));
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort)
      throws IOException {
    return limited(sockets.createSocket(host, port, from, fromPort));
  }
}
