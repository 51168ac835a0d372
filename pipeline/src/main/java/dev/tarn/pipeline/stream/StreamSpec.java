package dev.tarn.pipeline.stream;

import dev.tarn.catalog.ObjectId;
import java.time.Duration;

/**
 * What a stream is on.
 *
 * @param generation the table's when the stream was made, which CREATE OR REPLACE TABLE ends
 * @param retention for how long an unread change is kept from clean-up
 */
record StreamSpec(ObjectId schema, ObjectId table, String generation, Duration retention) {}
