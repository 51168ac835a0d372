-- Names of columns
id, t.id, id + 1, id::text, 1::text, (id), -id, count(*) OVER (), lower(s), coalesce(s, ''), CASE WHEN b THEN 1 END, CASE WHEN b THEN 1 ELSE id END, id IS NULL, EXISTS (SELECT 1), (SELECT max(id) FROM t), (SELECT 1), nullif(id, 1), a[1], 1 AS "Mixed Case" FROM t ORDER BY 1
SELECT id, id, t.* FROM t ORDER BY id
SELECT * FROM (SELECT 1, 2, 3 AS a, 4 AS a) x
SELECT "A", a, x."A" + 10 FROM (SELECT 1 AS "A", 2 AS a) x ORDER BY a
SELECT a FROM (SELECT 1 AS a, 2 AS a) x
SELECT "ID" FROM t
SELECT nope FROM t
SELECT t.nope FROM t
SELECT x.id FROM t
SELECT t.id FROM t x
SELECT id FROM t, t u
SELECT 1 FROM t, t
SELECT * FROM t x(a1, a2) WHERE a1 = 1
SELECT * FROM (SELECT 1) x(a, b)
SELECT public.t.id FROM public.t ORDER BY 1
SELECT id FROM ONLY t ORDER BY 1
TABLE t
SELECT 1 +
SELECT FROM WHERE
SELECT 1 1
-- Order, groups and limits
SELECT sm FROM t ORDER BY sm
SELECT sm FROM t ORDER BY sm DESC
SELECT sm FROM t ORDER BY 1 DESC NULLS LAST
SELECT -id AS id FROM t ORDER BY id
SELECT -id AS id FROM t ORDER BY id + 0
SELECT id::text FROM t ORDER BY t.id DESC, '1'::int
SELECT id FROM t ORDER BY 2
SELECT id FROM t ORDER BY 'a'
SELECT id AS x, sm AS x FROM t ORDER BY x
SELECT id % 2 AS id, count(*) FROM t GROUP BY id ORDER BY 1
SELECT id % 2 AS k, count(*) FROM t GROUP BY k HAVING count(*) > 0 ORDER BY count(*)
about SELECT n / 3, substring(s || 'x', id, 2), count(*) FROM t GROUP BY n / 3, substring(s || 'x', id, 2) ORDER BY 1
SELECT substring(s, id, 2), ln(id), n / id > 0 FROM t GROUP BY s, id, n ORDER BY id
SELECT s, count(*) FROM t
SELECT id FROM t WHERE count(*) > 1
SELECT sum(count(*)) FROM t
SELECT id FROM t WHERE row_number() OVER () = 1
SELECT id FROM t WHERE id
SELECT id FROM t WHERE 't' AND NOT 'f' AND NULL IS NULL ORDER BY 1
SELECT b, v, grouping(b, v), sum(id) FROM t GROUP BY ROLLUP (b, v) ORDER BY 3, 4, 1
SELECT count(*) FROM t GROUP BY ()
SELECT 'k', count(*) FROM t GROUP BY 1
SELECT 'k' AS k FROM t HAVING count(*) > 0
SELECT DISTINCT id / 2 FROM t ORDER BY id / 2
SELECT DISTINCT ON (id / 2) id FROM t ORDER BY id / 2, id DESC
SELECT id FROM t ORDER BY id LIMIT '1' OFFSET 1
SELECT id FROM t ORDER BY id LIMIT NULL
SELECT id FROM t ORDER BY id LIMIT ALL OFFSET (SELECT 2)
SELECT id FROM t ORDER BY id OFFSET 1 ROW FETCH FIRST ROW ONLY
SELECT id FROM t LIMIT -1
SELECT count(*) FROM t TABLESAMPLE BERNOULLI (100)
SELECT count(*) FROM t x TABLESAMPLE SYSTEM (100) REPEATABLE (1)
percentile_cont(0.5) WITHIN GROUP (ORDER BY id / 2.0), percentile_disc(0.5) WITHIN GROUP (ORDER BY id DESC), mode() WITHIN GROUP (ORDER BY id / 2), percentile_cont(ARRAY[0.25, 1]) WITHIN GROUP (ORDER BY id) FROM t
row_number() OVER w, rank() OVER w, ntile(2) OVER w, lag(n) OVER w, lead(d, 1, '2000-01-01') OVER w, first_value(jb) OVER w, nth_value(s, 2) OVER w, percent_rank() OVER w, cume_dist() OVER w FROM t WINDOW w AS (ORDER BY id) ORDER BY id
count(*) OVER (ORDER BY d RANGE BETWEEN '30 years' PRECEDING AND CURRENT ROW), sum(id) OVER (ORDER BY id GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW), count(*) FILTER (WHERE b) OVER (PARTITION BY id / 2), sum(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM t ORDER BY id
b IS TRUE, b IS NOT FALSE, b IS UNKNOWN, id NOT IN (1, NULL), id NOT BETWEEN 2 AND 3, sm IS NOT DISTINCT FROM NULL, CASE id WHEN 1 THEN 'a' WHEN '2' THEN 'b' END, id IN (1.0, '2') FROM t
CASE WHEN b THEN 1 ELSE s END FROM t
coalesce(id, 'x') FROM t
CASE WHEN id = 0 THEN 1.0 / (id - id) > 0 ELSE false END FROM t
-- Joins and subqueries
SELECT * FROM (SELECT s, id FROM t) x JOIN (SELECT id::bigint, n FROM t) y USING (id) ORDER BY id
SELECT * FROM (VALUES (1, 'a'), (2, 'b')) x(k, p) FULL JOIN (VALUES (2, 'c'), (3, 'd')) y(k, q) USING (k) LEFT JOIN (VALUES (3, 'e')) z(k, r) USING (k) ORDER BY k
SELECT k, x.k, y.* FROM (VALUES (1), (2)) x(k) NATURAL RIGHT JOIN (VALUES (2), (3)) y(k) ORDER BY 1
SELECT * FROM t x JOIN t y USING (nope)
SELECT x.id, y.id, z.id FROM t x LEFT JOIN (t y JOIN t z ON z.id = y.id + 1) ON y.id = x.id ORDER BY 1
SELECT x.id, y.id FROM t x, t y JOIN t z ON y.id = z.id AND z.id = 1 ORDER BY 1
SELECT j.p FROM ((SELECT 1 AS p) x CROSS JOIN (SELECT 2 AS q) y) j
SELECT id, (SELECT count(*) FROM t WHERE t.id < o.id), (SELECT sum(id) + o.id FROM t) FROM t o ORDER BY 1
SELECT id, (SELECT x + id FROM (SELECT 10 AS x) t) FROM t ORDER BY 1
SELECT id, (SELECT k FROM (SELECT 100 AS id) i, (SELECT id AS k) q), (SELECT k FROM (SELECT 100 AS id) i, LATERAL (SELECT id AS k) q) FROM t ORDER BY 1
SELECT id, l.* FROM t, LATERAL (SELECT n * 2 AS twice) l ORDER BY 1
SELECT id FROM t o WHERE EXISTS (SELECT * FROM t WHERE t.id > o.id) AND id NOT IN (SELECT 1) AND n < ALL (SELECT 5) AND '2' IN (SELECT id FROM t)
SELECT (SELECT id FROM t)
SELECT (SELECT 1, 2)
SELECT 1 IN (SELECT s FROM t)
-- Set operations, VALUES and WITH
VALUES (1, 'a'), (2.0::float8, NULL)
VALUES (2), (1) ORDER BY column1 LIMIT 1
VALUES (1), (1, 2)
VALUES (1), ('x')
VALUES (1), (true)
SELECT * FROM (VALUES (1,'a',1.5),(2,'''',NULL),(3,'\',-1.5),(4,'"',0.0),(5,NULL,0.5),(6,'',1.0),(7,'é',1.0),(8,'null',1.0),(9,'i',1.0),(10,'j',1.0),(11,'k',1.0),(12,'l',1.0),(13,'m',1.0),(14,'n',1.0),(15,'o',1.0),(-16,'p'::text,(1.0))) v
SELECT id, NULL, 'a' FROM t UNION ALL SELECT '7', d, s FROM t ORDER BY 1, 2
SELECT id FROM t UNION SELECT big FROM t EXCEPT SELECT 1 ORDER BY id DESC LIMIT 3
SELECT jb FROM t UNION SELECT '{"b":1,"a":2}' ORDER BY 1
SELECT id / 2 FROM t INTERSECT ALL SELECT 1
SELECT DISTINCT id / 2 FROM t UNION ALL (SELECT big FROM t GROUP BY big ORDER BY big LIMIT 1) ORDER BY 1
SELECT id FROM t UNION SELECT s FROM t
SELECT 1 UNION SELECT 1, 2
WITH x AS (SELECT id, jb FROM t), y(k) AS MATERIALIZED (SELECT id + 1, jb FROM x) SELECT k, jb -> 'n' FROM y ORDER BY 1
WITH t AS (SELECT id + 10 AS id FROM t) SELECT * FROM t ORDER BY 1
WITH "T" AS (SELECT 0 AS id) SELECT min(id) FROM t
WITH x AS (SELECT 1 AS a) SELECT (WITH x AS (SELECT a + 1 AS a FROM x) SELECT a FROM x), a FROM x
WITH x AS (SELECT 1 AS a UNION SELECT 2) SELECT * FROM x UNION ALL SELECT * FROM x ORDER BY 1
WITH RECURSIVE r(n, p) AS (SELECT 1, 'a' UNION ALL SELECT n + 1, p || n FROM r WHERE n < 3) SELECT * FROM r
about WITH RECURSIVE r(n) AS (SELECT 100.0 UNION ALL SELECT n * 1.055 FROM r WHERE n < 115) SELECT * FROM r
WITH RECURSIVE r(n, path) AS (VALUES (1, ARRAY[1]) UNION SELECT n % 3 + 1, path || n % 3 + 1 FROM r WHERE n % 3 + 1 <> ALL (path)) SELECT * FROM r
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 0.5 FROM r WHERE n < 3) SELECT * FROM r
WITH x AS (SELECT 1 AS a UNION SELECT 1 LIMIT 1) SELECT * FROM x
WITH RECURSIVE x AS (SELECT 1 AS a UNION SELECT 2::bigint) SELECT * FROM x ORDER BY 1
-- Words that only DuckDB reserves
SELECT at, map, columns, lambda, semi, show, by, struct + 1, x.at FROM (SELECT 1 AS at, 2 AS map, 3 AS columns, 4 AS lambda, 5 AS semi, 6 AS show, 7 AS by, 8 AS struct) x WHERE at = 1 ORDER BY at
SELECT 1 name, 2 value, 3 type, 4 key, 5 count, 6 text, 7 date, 8 level
SELECT id FROM t WHERE EXISTS (SELECT FROM t) ORDER BY 1
SELECT time, timestamp, position, interval FROM (SELECT 1 AS time, 2 AS timestamp, 3 AS position, 4 AS interval) x
SELECT * FROM (VALUES ('{0}'::int[], 7, ARRAY[0]), ('{1}'::int[], 7, ARRAY[1]), ('{2}'::int[], 7, ARRAY[2]), ('{3}'::int[], 7, ARRAY[3]), ('{4}'::int[], 7, ARRAY[4]), ('{5}'::int[], 7, ARRAY[5]), ('{6}'::int[], 7, ARRAY[6]), ('{7}'::int[], 7, ARRAY[7]), ('{8}'::int[], 7, ARRAY[8]), ('{9}'::int[], 7, ARRAY[9]), ('{10}'::int[], 7, ARRAY[10]), ('{11}'::int[], 7, ARRAY[11]), ('{12}'::int[], 7, ARRAY[12]), ('{13}'::int[], 7, ARRAY[13]), ('{14}'::int[], 7, ARRAY[14]), (NULL::int[], 7, NULL)) v
SELECT count(DISTINCT u) FROM (VALUES (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid()), (gen_random_uuid())) v(u)
SELECT id, (SELECT sum(x) FROM (VALUES (id), (1), (id), (1), (id), (1), (id), (1), (id), (1), (id), (1), (id), (1), (id), (1)) v(x)) FROM t ORDER BY 1
