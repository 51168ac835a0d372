package dev.tarn.engine.access;

import dev.tarn.common.TarnException;
import java.util.Optional;

/**
 * How someone's try to prove who they are has ended.
 *
 * @param user the name that was claimed or found; absent for a token that names nobody
 * @param method {@code password}, {@code ldap}, {@code jwt}, {@code token} or {@code token
 *     exchange}. At the REST door, {@code token} and {@code jwt} come with every request.
 * @param peer the client's address
 */
public record LoginAttempt(
    Optional<String> user,
    String method,
    Door door,
    String peer,
    Optional<TarnException> refusal) {}
