-- The latest refreshes of each dynamic table. One that failed has an error, and no mode.
CREATE TABLE refreshes (
  pipeline_id BIGINT NOT NULL,
  number BIGINT NOT NULL,
  started_at BIGINT NOT NULL,
  duration BIGINT NOT NULL,
  mode TEXT,
  reason TEXT,
  source_commit BIGINT NOT NULL,
  commit_id BIGINT,
  rows_inserted BIGINT NOT NULL,
  rows_deleted BIGINT NOT NULL,
  error TEXT,
  PRIMARY KEY (pipeline_id, number)
);
