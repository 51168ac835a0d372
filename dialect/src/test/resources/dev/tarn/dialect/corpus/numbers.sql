-- Literals and their types
1, -1, 2147483647, 2147483648, -2147483648, 9223372036854775807, 9223372036854775808
1.5, 0.10, -0.5, 1e3, 1.5e-3, 1., .5, 12345678901234567890.123456789
NULL, 'a', true, NULL::int
-- Integers
7 / 2, -7 / 2, 7 % 2, -7 % 2, mod(7, -2), 2 + 3 * 4, -2 ^ 2, 2 ^ 3 ^ 2
id + sm, sm + 1, sm - 1, sm / 2::smallint, big - 1, big / 2, id % 2, -id, +id FROM t
1 / 0
1 % 0
1.0 / 0
1.0::float8 / 0
n / 0 FROM t
n % 0 FROM t
2147483647 + 1
big + 1 FROM t
sm + sm FROM t
-sm FROM t
abs(sm) FROM t
'1' + 1, 1 + '2', 1.5 + '2.25', f * '2' FROM t
1 + 'a'
1 + '1.5'
1 + true
s + 1 FROM t
5 & 3, 5 | 3, 5 # 3, ~5, 1 << 4, 1 << 31, -8 >> 1, -1 << 2, 1::bigint << 63, @ -5
gcd(12, 18), lcm(4, 6), gcd(12::bigint, 18), factorial(20), div(9.5, 2), to_hex(255), to_hex(-1), to_hex(-1::bigint)
-- Exact numbers
n + 1, n - 0.001, n * 2, n * n, n * 1.5, n * big, n % 3, -n, abs(n), sign(n) FROM t
u, u + 1, u * u, u + 0.25, -u, u::text FROM t
1 / 3.0, 10.0 / 4, 2 / 3.0, 100000 / 3.0, 1e20 / 3, 0.0001 / 7, 1::numeric / 7
about n / 3, n / n, (u + 1) / 0.7, id / 3.0, big / 7.0, 1 / u, n / 3 * (n / 7), u * u * u FROM t
1.23456::numeric = 1.23456, 1.23456::numeric, 0.1 + 0.2 = 0.3, '1.10'::numeric, 5::numeric
sum(id), sum(sm), sum(big), sum(n), sum(u), sum(r), sum(f), count(*), count(n), min(n), max(u), max(v) FROM t
avg(id), avg(n), avg(f), avg(r) FROM t
about avg(big), avg(u), avg(DISTINCT sm), avg(n) FILTER (WHERE id > 1), stddev(n), variance(id), var_pop(f), corr(f, id) FROM t
avg(n), sum(id), count(*), max(s) FROM t WHERE false
avg(id + 1) OVER (ORDER BY id), sum(n) OVER (), sum(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t ORDER BY id
round(2.5), round(-2.5), round(2.5::float8), round(3.5::float8), round(1.555, 2), round(1.5, 3), round(1234.5, -2), round(5), round(5, 2), round(999.9, -1)
round(n), round(n, 1), round(n, 4), round(u, 2), round(f), round(r), trunc(n), trunc(n, 1), trunc(f), ceil(n), floor(n), ceiling(f), floor(id) FROM t
about round(n, id), trunc(n, id - 1) FROM t
round(avg(n), 2), round(100.0 * count(n) / count(*), 1) FROM t
trim_scale(1.500), width_bucket(5.35, 0.024, 10.06, 5), width_bucket(-1, 0, 10, 5), width_bucket(3, ARRAY[1, 3, 5])
about coalesce(n, 0), greatest(n, 1.234), CASE WHEN b THEN id ELSE n END, nullif(n, 10.5), least(u, n) FROM t
-- Floating point
f + 1, f * n, r + r, r + 1, r * 1.5, f / 2, r / r, -f FROM t
r = 0.1, r = 2.5, r > 0.1, r = '0.1', f = 0.1, r = f, r IN (0.1, 2.5) FROM t
sqrt(2), sqrt(2.0), sqrt(4::float8), cbrt(27), |/ 25, power(2, 10), power(2, 0.5::float8), 2.0 ^ 3, power(1.1, 2), pi(), degrees(pi())
about exp(1), exp(1.0), ln(10), ln(10.0), log(100), log(2, 8), log10(1000), power(2, 0.5), power(1.05, 30), sin(1), atan2(1, 2)
sqrt(-1)
sqrt(-1.0)
ln(0)
log(-1)
power(0, -1)
power(-8, 0.5)
exp(1000)
acos(2)
power(10::float8, 400)
'NaN'::float8, 'infinity'::float8, '-inf'::real, 'NaN'::float8 = 'NaN', 'NaN'::float8 > 1e300::float8
-- Casts
2.5::int, 3.5::int, (-2.5)::int, 2.5::float8::int, 3.5::float8::int, true::int, 5::boolean, 0::boolean
n::int, f::int, n::float8, id::numeric, f::numeric, r::numeric, r::float8, n::numeric(4,1), u::numeric(10,3) FROM t
2.675::float8::numeric(4,2), (0.1::float8 + 0.2)::numeric, 1.005::numeric(4,2), 0.5::numeric(1,1), 1::float(24), 1::float, float '1.5', double precision '2', real '1.5'
' 12 '::int, '+5'::smallint, '1e2'::float8, ' 1.50 '::numeric, '1e-2'::numeric(5,3), integer '7', int8 '7', '5'::pg_catalog.int4
s::int, s::numeric, s::float8, s::numeric(5,1) FROM t WHERE id = 2
s::int FROM t
'2.5'::int
''::int
'0x10'::int
'1_000'::int
x::int FROM (VALUES ('2.5')) v(x)
x::int FROM (VALUES ('99999999999')) v(x)
x::numeric(3,1) FROM (VALUES ('100')) v(x)
'99999999999'::int
'1e400'::float8
100000::smallint
big::int FROM t
n::numeric(2,1) FROM t
123.4::numeric(3,1)
(f * 1e30)::bigint FROM t
(f * 1e30)::numeric(10,2) FROM t
(f * 1e300::float8)::real FROM t
'NaN'::float8::int
d::int FROM t
1::nosuchtype
100::float8::text, 1e15::float8::text, 1e14::float8::text, 0.00001::float8::text, 1.5e100::float8::text, 1234567::real::text, 0.1::real::text, 'nan'::float8::text, (-0.0::float8)::text
n::text, f::text, r::text, id::text, b::text, (n / 100)::numeric(2,2)::text FROM t
'on'::bool, 'NO'::bool, ' t '::bool, 'y'::boolean, '0'::bool, 'of'::bool
x::bool FROM (VALUES ('on'), ('f'), ('TRUE')) v(x)
'o'::bool
to_char(1234.5, '9,999.99'), to_char(-12, '999'), to_char(0.5, '9.99'), to_char(0.5, '0.99'), to_char(12, '0000'), to_char(1234.5, 'FM999,999.00'), to_char(12345, '999'), to_char(0, '999')
to_char(1.5, 'FM9.999'), to_char(1, 'FM9.99'), to_char(-5, '9MI'), to_char(5, 'S99'), to_char(-5, '99S'), to_char(-5, '99PR'), to_char(2, '9th'), to_char(12, '9G999D9'), to_char(0, 'FM9.99'), to_char(5, '$990.00'), to_char(0, '9.9')
to_char(n, '999D99'), to_char(id, 'FM000'), to_char(f, '990.9') FROM t
to_number('1,234.5', '9,999.9'), to_number('-12', '999'), to_number('12,454.8-', '99G999D9S')
corr(id, 1), regr_slope(id, 1), regr_intercept(id, 1), regr_count(id, f), covar_samp(id, f) FROM t
bit_or(id) FILTER (WHERE id > 1) / 2.0, round(stddev(f) FILTER (WHERE id > 0)::numeric, 2) FROM t
