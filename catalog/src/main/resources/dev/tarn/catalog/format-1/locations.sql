-- At most one row, from when a key was first needed. The data key is encrypted with the master key,
-- which the fingerprint identifies and does not reveal.
CREATE TABLE data_key (
  id INTEGER PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  wrapped TEXT NOT NULL
);

-- The url ends in a slash. The grants are those of the securable LOCATION/name.
CREATE TABLE locations (
  name TEXT PRIMARY KEY,
  url TEXT NOT NULL
);

-- A credential's value is sealed with the data key.
CREATE TABLE location_options (
  location TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (location, name)
);
