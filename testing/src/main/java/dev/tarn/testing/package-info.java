/**
 * Outside programs for tests: where they are, and servers that a test starts and stops on loopback.
 * It is not shipped.
 */
@NullMarked
package dev.tarn.testing;

import org.jspecify.annotations.NullMarked;
