package dev.tarn.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;

/**
 * A throwaway, empty OpenLDAP on loopback. It does nothing without TLS, lets only {@link #SEARCHER}
 * read, and like Active Directory takes a bind without a password for an anonymous one.
 */
public final class Slapd implements AutoCloseable {
  public static final String SUFFIX = "dc=example,dc=com";
  public static final String ROOT = "cn=root," + SUFFIX;
  public static final String ROOT_PASSWORD = "root-secret";
  public static final String SEARCHER = "cn=tarn," + SUFFIX;
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Process process;
  private final int startTlsPort;
  private final int tlsPort;

  private Slapd(Process process, int startTlsPort, int tlsPort) {
    this.process = process;
    this.startTlsPort = startTlsPort;
    this.tlsPort = tlsPort;
  }

  /** It keeps its files in a new folder under {@code parent}. */
  public static Slapd start(Path parent, TestCertificate certificate)
      throws IOException, InterruptedException {
    Path program = Programs.require("slapd", "Install OpenLDAP's server.");
    Path folder = Files.createTempDirectory(parent, "slapd");
    Path configuration = Files.writeString(folder.resolve("conf"), configure(folder, certificate));
    Path log = folder.resolve("log");
    int plain = Postgres.freePort();
    int secure = Postgres.freePort();
    String urls = "ldap://127.0.0.1:" + plain + " ldaps://127.0.0.1:" + secure;
    Process process =
        new ProcessBuilder(
                program.toString(), "-d", "none", "-f", configuration.toString(), "-h", urls)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Slapd slapd = new Slapd(process, plain, secure);
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!listens(plain) || !listens(secure)) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        slapd.close();
        throw new IOException("slapd did not start: " + Files.readString(log));
      }
      Thread.sleep(20);
    }
    return slapd;
  }

  private static String configure(Path folder, TestCertificate certificate) throws IOException {
    String schemas =
        Stream.of("/etc/ldap/schema", "/etc/openldap/schema")
            .filter(place -> Files.isDirectory(Path.of(place)))
            .findFirst()
            .orElseThrow(() -> new IOException("OpenLDAP's schemas are missing"));
    // Debian builds the database as a module.
    String module = "/usr/lib/ldap/back_mdb.la";
    return """
      include "%1$s/core.schema"
      include "%1$s/cosine.schema"
      include "%1$s/nis.schema"
      include "%1$s/inetorgperson.schema"
      %2$s
      TLSCertificateFile "%3$s"
      TLSCertificateKeyFile "%4$s"
      security tls=1
      allow bind_anon_dn
      database mdb
      directory "%5$s"
      dbnosync
      suffix "%6$s"
      rootdn "%7$s"
      rootpw %8$s
      access to attrs=userPassword by anonymous auth
      access to * by dn.exact="%9$s" read by anonymous auth
      """
        .formatted(
            schemas,
            Files.exists(Path.of(module)) ? "moduleload " + module : "",
            certificate.file(),
            certificate.key(),
            folder,
            SUFFIX,
            ROOT,
            ROOT_PASSWORD,
            SEARCHER);
  }

  private static boolean listens(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  public int startTlsPort() {
    return startTlsPort;
  }

  public int tlsPort() {
    return tlsPort;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
