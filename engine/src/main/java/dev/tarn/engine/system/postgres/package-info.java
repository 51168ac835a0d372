/**
 * PostgreSQL 15's {@code pg_catalog} and {@code information_schema}, with the functions and casts
 * that go with them. Columns, their order and oids are PostgreSQL's, since clients send their
 * queries unchanged.
 */
@NullMarked
package dev.tarn.engine.system.postgres;

import org.jspecify.annotations.NullMarked;
