CREATE TABLE users (
  name TEXT PRIMARY KEY,
  password_verifier TEXT NOT NULL
);
