-- Run once at build time. The classes that these statements load go into the class archive.
SELECT 1;
CREATE TABLE t (id bigint PRIMARY KEY, name text, price numeric(10, 2), made timestamptz)
  PARTITIONED BY (day(made));
INSERT INTO t VALUES (1, 'a', 1.5, now()), (2, 'b', 2.5, now());
UPDATE t SET price = price + 1 WHERE id = 1;
SELECT name, sum(price), max(made) FROM t WHERE id < 3 GROUP BY name ORDER BY name;
COPY t FROM STDIN WITH (format csv);
3,c,3.5,2026-01-01 00:00:00+00
\.
SHOW TABLES;
