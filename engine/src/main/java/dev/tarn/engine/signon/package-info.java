/**
 * Users who belong to an identity provider: what it asserts about them, and how that becomes a
 * role. The protocols by which it is asked lie in the server.
 */
@NullMarked
package dev.tarn.engine.signon;

import org.jspecify.annotations.NullMarked;
