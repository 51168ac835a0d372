package dev.tarn.server.tls;

import java.nio.file.Path;

/**
 * Where the server's PEM files are.
 *
 * @param certificate the server's own certificate, followed by any intermediate ones
 */
public record TlsFiles(Path certificate, Path key) {}
