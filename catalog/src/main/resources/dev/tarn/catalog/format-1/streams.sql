-- A pipeline has read main up to commit_id, and clean-up keeps what its objects have been since. All
-- rows of a pipeline agree but for the object. Once the first unread change is older than keep, in
-- microseconds, lapsed_at is the commit before that change, and only retention keeps it any longer.
CREATE TABLE holds (
  pipeline_id BIGINT NOT NULL,
  object_id BIGINT NOT NULL,
  commit_id BIGINT NOT NULL,
  keep BIGINT NOT NULL,
  lapsed_at BIGINT,
  PRIMARY KEY (pipeline_id, object_id)
);

-- The commit moved_at consumed a stream's changes after start_commit. Transactions that began before
-- it still read from there.
CREATE TABLE stream_moves (
  pipeline_id BIGINT NOT NULL,
  moved_at BIGINT NOT NULL,
  start_commit BIGINT NOT NULL,
  PRIMARY KEY (pipeline_id, moved_at)
);
