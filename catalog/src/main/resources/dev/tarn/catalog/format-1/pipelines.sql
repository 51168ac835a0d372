-- The revision rises with every change of a definition. The spec is JSON, whose shape the kind decides.
-- The owner is that of the securable PIPELINE/id, or for a dynamic table the table's.
CREATE TABLE pipelines (
  id BIGINT PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  revision BIGINT NOT NULL,
  suspended INTEGER NOT NULL,
  created_at BIGINT NOT NULL,
  spec TEXT NOT NULL
);

CREATE TABLE pipeline_names (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  pipeline_id BIGINT NOT NULL,
  PRIMARY KEY (kind, name)
);

-- The tables whose rows only one pipeline may change.
CREATE TABLE keepers (
  object_id BIGINT PRIMARY KEY,
  pipeline_id BIGINT NOT NULL
);

CREATE INDEX keepers_by_pipeline ON keepers (pipeline_id);

-- How far a pipeline has come. It is written with the commit that holds the data.
CREATE TABLE pipeline_state (
  pipeline_id BIGINT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (pipeline_id, name)
);

-- Why a revision of a pipeline does not get on. Without retry_at, it has stopped.
CREATE TABLE pipeline_faults (
  pipeline_id BIGINT PRIMARY KEY,
  revision BIGINT NOT NULL,
  since BIGINT NOT NULL,
  retry_at BIGINT,
  sqlstate TEXT NOT NULL,
  cause TEXT NOT NULL,
  remedy TEXT
);

-- The pipelines that have something to do before their next step is due.
CREATE TABLE pipeline_calls (
  pipeline_id BIGINT PRIMARY KEY
);
