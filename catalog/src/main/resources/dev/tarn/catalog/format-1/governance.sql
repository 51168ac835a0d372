-- A role's properties and settings. The kind is PROPERTIES or SETTINGS.
CREATE TABLE role_values (
  role_id BIGINT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (role_id, kind, name)
);

-- A subject is TABLE/ and an object's id, or LABEL/ and a label. Its rows outlive a DROP, since
-- past commits hold the table. These subjects hide each row that no policy admits.
CREATE TABLE row_security (
  subject TEXT PRIMARY KEY
);

-- Roles are ids with spaces between them, and 0 is PUBLIC. An expression is in the format of the
-- engine's RuleText.
CREATE TABLE policies (
  subject TEXT NOT NULL,
  name TEXT NOT NULL,
  restrictive INTEGER NOT NULL,
  action TEXT NOT NULL,
  roles TEXT NOT NULL,
  using_rows TEXT,
  checking_rows TEXT,
  PRIMARY KEY (subject, name)
);

-- The path is the field's name as SQL, or NULL for a label's mask.
CREATE TABLE masks (
  subject TEXT NOT NULL,
  name TEXT NOT NULL,
  field_id INTEGER NOT NULL,
  path TEXT,
  except_roles TEXT NOT NULL,
  expression TEXT NOT NULL,
  PRIMARY KEY (subject, name)
);

-- A label has followed if it came with data from a labelled column.
CREATE TABLE labels (
  subject TEXT NOT NULL,
  field_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  path TEXT NOT NULL,
  followed INTEGER NOT NULL,
  PRIMARY KEY (subject, field_id, name, path, followed)
);
