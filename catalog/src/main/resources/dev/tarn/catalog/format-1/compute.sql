-- The options of a compute, of which url is one. Credentials are sealed.
CREATE TABLE compute_options (
  compute TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (compute, name)
);

CREATE TABLE placements (
  pipeline_id BIGINT PRIMARY KEY,
  compute TEXT NOT NULL
);

-- Work that runs elsewhere, on a branch of its own. Its token is good while that branch has not expired.
CREATE TABLE jobs (
  branch TEXT PRIMARY KEY,
  token_hash TEXT NOT NULL UNIQUE,
  role_id BIGINT NOT NULL,
  kept_table BIGINT
);

-- What a job has loaded, and what the rules of that have read.
CREATE TABLE job_reads (
  branch TEXT NOT NULL,
  object_id BIGINT NOT NULL,
  by_rule INTEGER NOT NULL,
  PRIMARY KEY (branch, object_id, by_rule)
);
