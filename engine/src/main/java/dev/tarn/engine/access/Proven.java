package dev.tarn.engine.access;

import java.time.Instant;
import java.util.Optional;

/**
 * A user who has proved who they are.
 *
 * @param until when the proof expires, if it was a JWT
 */
record Proven(Rights rights, Optional<Instant> until) {}
