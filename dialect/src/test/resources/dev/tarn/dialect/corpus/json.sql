'{"b":1, "a":2,"b":3, "aa":[1e2, 1.10, -0]}'::jsonb, '{"b":1,  "a":2}'::json, '"\u00e9\n\u001f\/"'::jsonb, ' 1 '::jsonb, jsonb 'null', j::jsonb, jb::json, jb::text, j::text FROM t
'{a:1}'::json
'{"a":1,}'::jsonb
'NaN'::json
'1 2'::jsonb
''::jsonb
'"\u0000"'::jsonb
'"\ud800"'::jsonb
s::jsonb FROM t
j -> 'b', j -> 'b' -> 1, j ->> 'a', j -> 1, j ->> 1, j -> -1, j ->> 2, j -> 'zz', j -> '0', j #> '{a,x}', j #>> '{b,1}', j #>> '{}' FROM t
jb -> 'a', jb ->> 'b', jb -> 'b' ->> -1, jb -> 'a' ->> 'x' || '!', jb #> ARRAY['tags', '0'], jb #>> '{tags,1}', jb -> '$.a', jb -> NULL::text, jb['a']['x'], jb['b'][0], jb -> s, jb -> 'b' -> id FROM t
SELECT id FROM t WHERE jb -> 'a' ->> 'x' = 'y' AND (jb ->> 'n')::int > 5 OR jb -> 'n' = '9' ORDER BY id
jb @> '{"a": {"x": "y"}}', jb @> '{"b": [2.5]}', jb @> '{}', '{"n": 9.0}' <@ jb, jb ? 'tags', jb -> 'tags' ? 'x', jb ?| ARRAY['a', 'z'], jb ?& '{n,tags}', jb @> '{"b": 1}' FROM t
'[1,[2,3]]'::jsonb @> '[[3]]', '[1,2]'::jsonb @> '1', '1'::jsonb @> '[1]', '[[1]]'::jsonb @> '[1]', '"a"'::jsonb ? 'a', '[1]'::jsonb ? '1'
jb || '{"a": 1, "z": null}', jb || '[1]', '1'::jsonb || '2', jb - 'a', jb - ARRAY['a', 'n'], (jb -> 'b') - 0, (jb -> 'tags') - 'x', jb #- '{b,-1}', jb #- '{no,where}', jb || jb FROM t
'1'::jsonb - 'a'
jb - 0 FROM t
'{"a":1,"b":2}'::jsonb = '{"b":2, "a":1.0}', jb -> 'n' > '9', jb <> '{}', jb -> 'n' IN ('9', '8'), jb IS DISTINCT FROM NULL FROM t
j = j FROM t
j @> '{}' FROM t
SELECT x FROM (VALUES ('10'::jsonb), ('9'), ('"a"'), ('-1.5'), ('-10'), ('-1'), ('null'), ('true'), ('[]'), ('[1]'), ('{}'), ('[0,0]'), ('false'), ('0.5'), ('{"b":1}'), ('{"aa":0}')) v(x) ORDER BY x
SELECT jb -> 'n' AS n, count(*) FROM t GROUP BY 1 ORDER BY 1
SELECT jb ->> 'n', count(*) FROM t GROUP BY jb ->> 'n' ORDER BY jb ->> 'n'
(jb -> 'n')::int, (jb -> 'n')::numeric, (jb #> '{b,1}')::float8, 'true'::jsonb::bool FROM t
(jb -> 'a')::int FROM t
json_typeof(j), jsonb_typeof(jb -> 'n'), jsonb_array_length(jb -> 'b'), json_array_length('[]'), jsonb_extract_path(jb, 'a', 'x'), json_extract_path_text(j, 'b', '0'), jsonb_pretty(jb), jsonb_pretty('[[], {}]') FROM t
jsonb_array_length(jb) FROM t
jsonb_set(jb, '{a,x}', '1'), jsonb_set(jb, '{z}', '[]', false), jsonb_set(jb, '{b,9}', '0'), jsonb_set(jb, '{q,r}', '0'), jsonb_insert(jb, '{b,1}', '"i"'), jsonb_insert(jb, '{b,0}', '7', true), jsonb_set(jb, '{n}', to_jsonb(id)) FROM t
jsonb_insert(jb, '{n}', '1') FROM t
jsonb_strip_nulls('{"a": null, "b": [null, {"c": null}]}'), json_strip_nulls('{"a": null, "b": 1}'), json_object('{a,1,b,NULL}'), jsonb_object('{a,b}', '{1,2}')
to_json(s), to_jsonb(n), to_json(f), to_json(b), to_json(d), to_json(ts), to_jsonb(tz), to_json(a), to_jsonb(w), to_json(bin), to_jsonb(j), to_json(u), to_json('nan'::float8), to_json(INTERVAL '1 mon'), array_to_json(a) FROM t
json_build_object('a', id, 'b', s, 1, a, 'j', jb), jsonb_build_object('z', n, 'a', NULL), json_build_array(id, s, NULL), jsonb_build_array(jb, w), json_build_object(), jsonb_build_array() FROM t
json_build_object('a')
row_to_json(x), to_jsonb(x), to_json(x.*), row_to_json(ROW(1, 'a')) FROM (SELECT id, s AS "S", jb, u FROM t) x
json_agg(id ORDER BY id DESC), jsonb_agg(s), jsonb_agg(jb) FILTER (WHERE id = 2), json_object_agg(id, s), jsonb_object_agg(id, n), jsonb_agg(id) FILTER (WHERE false) FROM t
SELECT jsonb_agg(x) FROM (SELECT id, v FROM t) x
SELECT * FROM jsonb_each('{"b": [1], "a": "x"}')
SELECT * FROM json_each_text('{"b": [1], "a": "x", "c": null}')
SELECT id, e.key, e.value FROM t, jsonb_each_text(jb) e ORDER BY 1, 2
SELECT * FROM jsonb_array_elements('[1, {"a": 2}]')
SELECT e, e ->> 'a', value FROM jsonb_array_elements('[1, {"a": 2}]') e
SELECT id, tag, o FROM t, jsonb_array_elements_text(jb -> 'tags') WITH ORDINALITY x(tag, o) ORDER BY o
jsonb_object_keys(jb) FROM t
json_array_elements(j) FROM t WHERE id = 2
jsonb_array_elements(jb) FROM t
coalesce(jb -> 'zz', '{}'), CASE WHEN b THEN jb ELSE '[]' END, ARRAY[jb], (SELECT jb FROM t WHERE id = 1) -> 'n' FROM t
SELECT * FROM jsonb_to_recordset('[{"a": 1, "b": "x", "c": [1, 2], "j": {"k": 1}}, {"a": "2", "j": null}]') AS x(a int, b text, c int[], j jsonb, "D" numeric(4,1))
SELECT id, x.* FROM t, jsonb_to_record(jb) AS x(n int) WHERE jb IS NOT NULL ORDER BY 1
SELECT * FROM json_to_record('{"a": "x"}') AS x(a int)
SELECT * FROM json_to_record('[1]') AS x(a int)
SELECT * FROM json_to_record('{}')
jsonb_agg(DISTINCT id / 2), string_agg(DISTINCT id::text, ',') FROM t
'1'::jsonb -> 0, '"a"'::jsonb ->> -1, '1'::json -> 0, '1'::jsonb #> '{0}'
SELECT x ->> 'a', x ->> '0' FROM (VALUES ('{"a": 1.50}'::jsonb), ('{"a": 1e30}'), ('{"a": "\u00e9\n"}'), ('{"a": null}'), ('{"a": [1, 2]}'), ('{"a": true, "0": -1}'), ('[1]'), ('"a"')) v(x)
