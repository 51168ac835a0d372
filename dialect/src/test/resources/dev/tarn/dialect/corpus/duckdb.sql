FROM t ORDER BY id
FROM t SELECT id ORDER BY ALL DESC
SELECT * EXCLUDE (s, l) REPLACE (id + 1 AS id) RENAME (k AS kind) FROM t ORDER BY 1
SELECT x.* EXCLUDE (x.st), st.* FROM t x ORDER BY 1
SELECT COLUMNS('^(id|k)$') FROM t ORDER BY ALL
SELECT max(COLUMNS(* EXCLUDE (l, st, m))), count(*) FROM t
SELECT COLUMNS(['id', 'n']) * 2 FROM t ORDER BY id
SELECT COLUMNS(lambda c: c LIKE 'i%') FROM t ORDER BY 1
SELECT min(COLUMNS('(i)d')) AS "least_\1" FROM t
SELECT least_i / 2 FROM (SELECT max(COLUMNS('(i)d')) AS "least_\1" FROM t)
SELECT greatest(*COLUMNS(['id', 'n'])) FROM t ORDER BY 1
SELECT * LIKE 's%' FROM t ORDER BY 1
SELECT id FROM t WHERE COLUMNS('^(id|n)$') > 1 ORDER BY 1
SELECT k, count(*), sum(n) FROM t GROUP BY ALL ORDER BY ALL
SELECT id + 1 AS a, a * 2 AS b FROM t WHERE b > 4 ORDER BY b + 0
SELECT k, sum(id) AS total FROM t GROUP BY k HAVING total > 2 ORDER BY k
SELECT doubled: id * 2 FROM x: t ORDER BY doubled
SELECT id, row_number() OVER (PARTITION BY k ORDER BY id DESC) AS place FROM t QUALIFY place = 1 ORDER BY id
SELECT lag(s IGNORE NULLS) OVER (ORDER BY id), first(id) OVER (ORDER BY id), list(id ORDER BY id DESC) OVER () FROM t ORDER BY id
SELECT #2, #1 FROM t ORDER BY 2
SELECT id, FROM t ORDER BY 1 LIMIT 50%
SELECT count(*) FROM t USING SAMPLE 2
SELECT count(*) FROM t WHERE id > 0 USING SAMPLE 100% (bernoulli, 7)
SELECT count(*) FROM t TABLESAMPLE reservoir(2 ROWS)
SELECT id FROM t UNION ALL BY NAME SELECT 'z' AS k, 9 AS id ORDER BY id
SELECT * FROM t SEMI JOIN (SELECT 1 AS id) u USING (id)
SELECT t.id FROM t ANTI JOIN (SELECT 1 AS id) u ON u.id = t.id ORDER BY 1
SELECT t.id, p FROM t ASOF LEFT JOIN (VALUES (2, 'two')) u(id, p) ON t.id >= u.id ORDER BY 1
SELECT * FROM range(2) POSITIONAL JOIN (VALUES ('a'), ('b')) v(x)
SELECT * FROM (SELECT k, id, n FROM t) PIVOT (sum(n) FOR k IN ('a', 'b')) ORDER BY id
SELECT a + 1 FROM (PIVOT t ON k IN (a, b) USING count(*) GROUP BY s) ORDER BY 1
PIVOT t ON k IN ('a' AS first), id IN (1, 2) USING sum(n) AS total, max(s) AS most GROUP BY l ORDER BY l
WITH w AS (SELECT id, k FROM t) SELECT a / 2 FROM w PIVOT (max(id) FOR k IN ('a'))
UNPIVOT (SELECT id, k, s FROM t) ON k, s AS text INTO NAME field VALUE content ORDER BY ALL
SELECT * FROM (SELECT id, k, s FROM t) UNPIVOT INCLUDE NULLS (v FOR f IN (COLUMNS(* EXCLUDE (id)))) ORDER BY ALL
WITH RECURSIVE r(a, b) USING KEY (a) AS (SELECT 1, 1 UNION ALL SELECT a, b + 1 FROM r WHERE b < 3) FROM r
SELECT * FROM range(1, 7, 2) t(x), range(x, 2) ORDER BY ALL
SELECT range FROM range(2) r
SELECT * FROM repeat('a', 2)
SELECT key, value FROM json_tree('{"a": [1]}') ORDER BY id
SELECT unnest([{a: 1, b: 'x'}], recursive := true)
SELECT a FROM (SELECT unnest(st) FROM t) ORDER BY 1
SELECT * FROM unnest([1, 2]) u(x)
SELECT [1, 2], {a: 1, 'b c': [2]}, MAP {'k': 1}, st.a, st['b'], (st).a + 1, t.st.b, m['x'], l[1:2], l[1:3:2], s[1], s[2:3] FROM t ORDER BY id
SELECT list_transform(l, lambda x, i: x * i + id), list_filter(l, lambda x: x / 2 = 1), [x + 1 FOR x IN l IF x > 1], list_sum(l), list_reduce([1, 2, 3], lambda a, b: a + b), list_aggregate(l, 'max'), l.list_reverse(), 2 IN l FROM t ORDER BY id
SELECT list_transform([[1], [2, 3]], lambda x: list_transform(x, lambda x: x + 1)), flatten([[1], []]), list_concat([1], []), map_keys(m), cardinality(m), struct_insert(st, c := 1) FROM t ORDER BY id
SELECT s.upper(), t.s.replace('a', 'b').len(), ('a').concat('b'), s GLOB 'a*', contains(s, 'a'), levenshtein(s, 'ab'), printf('%03d', id), regexp_extract(s, '(a)', 1), regexp_full_match(s, 'a.'), string_split(s, 'b') FROM t ORDER BY id
SELECT id FROM t WHERE regexp_matches(s, '^a') ORDER BY 1
SELECT TRY_CAST(s AS int), TRY_CAST('x' AS date), TRY_CAST('7' AS bigint), TRY_CAST(n * 1000 AS numeric(3,0)), TRY(substr(s, 1, id)::int), TRY(1 / 0), if(id > 1, 'y', 'n'), ifnull(s, '-'), 7 // 2, 2 ** 3 FROM t ORDER BY id
SELECT strftime(DATE '2026-01-31', '%d.%m.'), strptime('2026', '%Y'), date_diff('day', DATE '2026-01-01', DATE '2026-02-01'), year(DATE '2026-01-01'), INTERVAL 2 DAY, INTERVAL (id) HOUR, time_bucket(INTERVAL '1 day', TIMESTAMP '2026-01-31 10:00'), epoch_ms(1000), last_day(DATE '2026-02-01') FROM t ORDER BY id
SELECT median(id), arg_max(s, id), quantile_cont(id, 0.5), mode(k), approx_count_distinct(k), count_if(id > 1), histogram(k), max(id, 2), string_agg(k ORDER BY id), first(s ORDER BY id), any_value(1), count() FROM t
SELECT json_extract('{"a": [1]}', '$.a[0]'), json_extract_string('{"a": "x"}', '$.a'), json_valid('x'), json_object('a', 1), json_group_array(1)
SELECT 1::tinyint, 1::hugeint, 'a'::string, [1]::int[1], '[1, 2]'::int[], '{a: 1}'::struct(a int), '{"a": 1}'::json::struct(a int), '{k=1}'::map(text, int), (1, 'x')::struct(a int, b text), st::json, hash(id) % 2 < 2 FROM t ORDER BY id
SELECT 'a' COLLATE nocase = 'A', 'é' COLLATE nocase.noaccent = 'E', 'ä' COLLATE de < 'b'
SELECT 1::variant, {a: 1}::variant, ({a: 1}::variant).a::int, variant_typeof('x'::variant), '2026-01-31 01:02:03.123456789'::timestamp_ns, '2026-01-31 01:02:03.123456789'::timestamp_ns > '2026-01-31 01:02:03.123456788'
