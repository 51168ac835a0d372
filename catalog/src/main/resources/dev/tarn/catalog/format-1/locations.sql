-- At most one row, from when a key was first needed. The data key is encrypted with the master key,
-- which the fingerprint identifies and does not reveal.
CREATE TABLE data_key (
  id INTEGER PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  wrapped TEXT NOT NULL
);
