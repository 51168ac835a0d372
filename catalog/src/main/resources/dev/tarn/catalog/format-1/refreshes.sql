CREATE TABLE refreshes (
  pipeline_id BIGINT NOT NULL
);
