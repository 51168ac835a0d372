-- A column of the target holds values of a column of the source. Fields are Iceberg's ids, or a
-- view's places from 1. With 0 on both sides, the row says only that the source was read.
-- A generation is one definition of the target, which CREATE OR REPLACE ends. The remaining columns
-- tell of the last write that did so.
CREATE TABLE lineage (
  target_id BIGINT NOT NULL,
  generation TEXT NOT NULL,
  target_field INTEGER NOT NULL,
  source_id BIGINT NOT NULL,
  source_field INTEGER NOT NULL,
  branch_id BIGINT NOT NULL,
  origin TEXT NOT NULL,
  job TEXT,
  recorded_at BIGINT NOT NULL,
  PRIMARY KEY (target_id, generation, target_field, source_id, source_field)
) /* clustered */;
