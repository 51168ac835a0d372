package dev.tarn.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for loopback and its key, as OpenSSL writes them. */
public record TestCertificate(Path file, Path key) {
  public static TestCertificate ec(Path folder, String name)
      throws IOException, InterruptedException {
    return make(folder, name, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256");
  }

  /** With options of {@code openssl req}, which choose the key and the signature. */
  public static TestCertificate make(Path folder, String name, String... options)
      throws IOException, InterruptedException {
    return make(folder, name, "IP:127.0.0.1,DNS:localhost", List.of(options));
  }

  /** One that names only this host, and not loopback. */
  public static TestCertificate forHost(Path folder, String host)
      throws IOException, InterruptedException {
    return make(folder, host, "DNS:" + host, List.of("-newkey", "rsa:2048"));
  }

  private static TestCertificate make(Path folder, String name, String hosts, List<String> options)
      throws IOException, InterruptedException {
    TestCertificate made =
        new TestCertificate(folder.resolve(name + ".crt"), folder.resolve(name + ".key"));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "req",
                "-x509",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=" + name,
                "-addext",
                "subjectAltName=" + hosts,
                "-out",
                made.file.toString(),
                "-keyout",
                made.key.toString()));
    arguments.addAll(options);
    openssl(arguments);
    return made;
  }

  /** With the key as these options of {@code openssl pkey} write it. */
  public TestCertificate withKeyAs(String... options) throws IOException, InterruptedException {
    Path copy = Files.createTempFile(key.getParent(), "converted", ".key");
    List<String> arguments =
        new ArrayList<>(List.of("pkey", "-in", key.toString(), "-out", copy.toString()));
    arguments.addAll(List.of(options));
    openssl(arguments);
    return new TestCertificate(file, copy);
  }

  /** A client's context that trusts this certificate alone. */
  public SSLContext trust() throws IOException, GeneralSecurityException {
    KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
    roots.load(null, null);
    try (InputStream in = Files.newInputStream(file)) {
      roots.setCertificateEntry(
          "root", CertificateFactory.getInstance("X.509").generateCertificate(in));
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  private static void openssl(List<String> arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(Programs.require("openssl", "Install OpenSSL.").toString()));
    command.addAll(arguments);
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("openssl failed: " + output);
    }
  }
}
