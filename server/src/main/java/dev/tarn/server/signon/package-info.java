/**
 * Asks identity providers who someone is: an OpenID Connect issuer by its keys, and an LDAP
 * directory by a bind. What becomes of the answer is the engine's business.
 */
@NullMarked
package dev.tarn.server.signon;

import org.jspecify.annotations.NullMarked;
