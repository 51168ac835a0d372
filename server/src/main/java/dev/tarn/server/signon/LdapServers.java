package dev.tarn.server.signon;

import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPConnectionOptions;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.LDAPURL;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.extensions.StartTLSExtendedRequest;
import com.unboundid.util.ssl.HostNameSSLSocketVerifier;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.server.tls.Authorities;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to a directory's replicas, always with TLS, and never where a referral points. */
final class LdapServers {
  private static final Logger LOG = LoggerFactory.getLogger(LdapServers.class);

  private final List<LDAPURL> urls;
  private final SSLContext tls;
  private final ImpatientSockets tlsSockets;
  private final LDAPConnectionOptions settings = new LDAPConnectionOptions();

  LdapServers(List<String> places, Optional<Path> authorities, Duration patience) {
    urls = places.stream().map(LdapServers::parse).toList();
    tls = Authorities.trusting(authorities, "--ldap-ca-cert");
    tlsSockets = new ImpatientSockets(tls.getSocketFactory(), patience);
    settings.setConnectTimeoutMillis((int) patience.toMillis());
    settings.setResponseTimeoutMillis(patience.toMillis());
    settings.setUseSynchronousMode(true);
    settings.setFollowReferrals(false);
    settings.setSSLSocketVerifier(new HostNameSSLSocketVerifier(true, false));
  }

  private static LDAPURL parse(String text) {
    try {
      LDAPURL url = new LDAPURL(text);
      if (url.hostProvided()
          && !url.baseDNProvided()
          && List.of("ldap", "ldaps").contains(url.getScheme())) {
        return url;
      }
    } catch (LDAPException malformed) {
      // Refused below.
    }
    throw new TarnException(
        ErrorCode.INVALID_PARAMETER_VALUE,
        "--ldap-url takes ldaps://HOST[:PORT], or ldap://HOST[:PORT] for StartTLS");
  }

  /** To the first replica that answers. The log says why each one before it did not. */
  Optional<LDAPConnection> connect() {
    for (LDAPURL url : urls) {
      try {
        return Optional.of(connect(url));
      } catch (LDAPException failure) {
        LOG.warn("Could not connect to {}: {}", url, reason(failure));
      }
    }
    return Optional.empty();
  }

  private LDAPConnection connect(LDAPURL url) throws LDAPException {
    if (url.getScheme().equals("ldaps")) {
      return new LDAPConnection(tlsSockets, settings, url.getHost(), url.getPort());
    }
    LDAPConnection connection = new LDAPConnection(settings, url.getHost(), url.getPort());
    try {
      ResultCode result =
          connection.processExtendedOperation(new StartTLSExtendedRequest(tls)).getResultCode();
      if (!result.equals(ResultCode.SUCCESS)) {
        throw new LDAPException(result, "it refused StartTLS");
      }
      return connection;
    } catch (LDAPException failure) {
      connection.close();
      throw failure;
    }
  }

  private static String reason(Throwable failure) {
    return failure.getCause() == null
        ? String.valueOf(failure.getMessage())
        : reason(failure.getCause());
  }
}
