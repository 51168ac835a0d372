/**
 * A lake and its sessions: what the wire protocol and the command line call. Statements, the query
 * pipeline and system relations are in the packages below.
 */
@NullMarked
package dev.tarn.engine;

import org.jspecify.annotations.NullMarked;
