package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each engine writes the same values, and each reads what all three wrote. */
class TypesTest {
  private static final String VALUES =
      "true|-2147483648|9223372036854775807|1.5|-2.25|-1234567.89|1234567890123456789012345678.0123456789"
          + "|größe 😀|00ff10|1969-12-31|1969-12-31T23:59:59.123456|2026-03-29T01:30:01.000001Z"
          + "|f79c3e09-677c-4bbd-a479-3f349cb785e7|[1,null,3]|{a:1,b:2}|{tags:[p,q],x:7}";
  private static final String NULLS = "|null".repeat(16);

  private final Engines engines = Engines.of(Lakehouse.ANA);

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everyTypeThatAllThreeHaveSurvivesEachOfThem(int version) {
    String table = "types" + version;
    engines
        .sql()
        .run(
            """
        CREATE TABLE %s (id int, yes boolean, small int, big bigint, f real, d double precision,
          price numeric(9,2), wide numeric(38,10), word text, bytes bytea, day date, ts timestamp,
          at timestamptz, key uuid, list int[], pairs map(text, int), point struct(x int, tags text[]))
        WITH (format_version = %d)
        """,
            table, version);
    engines
        .sql()
        .run(
            """
        INSERT INTO %s VALUES (1, true, -2147483648, 9223372036854775807, 1.5, -2.25, -1234567.89,
          1234567890123456789012345678.0123456789, 'größe 😀', '\\x00ff10', '1969-12-31',
          '1969-12-31 23:59:59.123456', '2026-03-29 03:30:01.000001+02',
          'f79c3e09-677c-4bbd-a479-3f349cb785e7', [1, NULL, 3], MAP {'a': 1, 'b': 2},
          {x: 7, tags: ['p', 'q']})
        """,
            table);
    engines
        .spark()
        .run(
            """
        INSERT INTO public.%s VALUES (2, true, -2147483648, 9223372036854775807, 1.5, -2.25,
          -1234567.89, 1234567890123456789012345678.0123456789, 'größe 😀', X'00ff10',
          DATE '1969-12-31', TIMESTAMP_NTZ '1969-12-31 23:59:59.123456',
          TIMESTAMP '2026-03-29 03:30:01.000001+02', 'f79c3e09-677c-4bbd-a479-3f349cb785e7',
          array(1, NULL, 3), map('a', 1, 'b', 2), named_struct('x', 7, 'tags', array('p', 'q')))
        """,
            table);
    engines.sql().run("INSERT INTO %s (id) VALUES (4)", table);
    engines.spark().run("INSERT INTO public.%s VALUES (5%s)", table, ", NULL".repeat(16));
    List<String> rows =
        new ArrayList<>(List.of("1|" + VALUES, "2|" + VALUES, "4" + NULLS, "5" + NULLS));
    if (version == 2) {
      engines.python(
          table,
          """
          t.append(records(t, (3, True, -2147483648, 9223372036854775807, 1.5, -2.25,
            Decimal('-1234567.89'), Decimal('1234567890123456789012345678.0123456789'), 'größe 😀',
            bytes.fromhex('00ff10'), date(1969, 12, 31), datetime(1969, 12, 31, 23, 59, 59, 123456),
            datetime.fromisoformat('2026-03-29T03:30:01.000001+02:00'),
            UUID('f79c3e09-677c-4bbd-a479-3f349cb785e7').bytes, [1, None, 3], {'a': 1, 'b': 2},
            {'x': 7, 'tags': ['p', 'q']}), (6, *[None] * 16)))
          """);
      rows.addAll(List.of("3|" + VALUES, "6" + NULLS));
    }

    engines.allSee(table, rows);

    // Each prunes by the bounds that the others wrote. PyArrow 25 aborts on filtered maps, so it
    // gets only the id.
    String count = Integer.toString(rows.size() / 2);
    String filter =
        "yes AND small < 0 AND big > 0 AND f > 1 AND d < 0 AND price = -1234567.89 AND wide > 1 AND word = 'größe 😀' AND day = '1969-12-31' AND ts < '1970-01-01T00:00:00' AND at > '2026-03-29T01:30:01+00:00'";
    assertThat(engines.sql().run("SELECT count(*) FROM %s WHERE %s", table, filter))
        .containsExactly(count);
    assertThat(engines.spark().run("SELECT count(*) FROM public.%s WHERE %s", table, filter))
        .containsExactly(count);
    assertThat(
            engines.python(
                table,
                "[[t.scan(\""
                    + filter.replace("yes", "yes = true").replace("wide > 1", "wide > 1.0000000000")
                    + "\", ('id',)).to_arrow().num_rows]]"))
        .containsExactly(count);
  }

  @Test
  void tarnSaysThatItCannotReadAvroDataFiles() {
    engines
        .spark()
        .run(
            "CREATE TABLE public.in_avro TBLPROPERTIES ('write.format.default' = 'avro') AS SELECT 1 AS id");

    assertThat(engines.spark().run("SELECT * FROM public.in_avro")).containsExactly("1");
    assertThatThrownBy(() -> engines.sql().run("SELECT * FROM in_avro"))
        .hasMessageStartingWith("0A000")
        .hasMessageMatching("(?is).*avro.*");
  }

  @Test
  void aDefaultOfVersion3AndARowsLineageAreTheSameToSpark() {
    engines.sql().run("CREATE TABLE lineage (id int) WITH (format_version = 3)");
    engines.sql().run("INSERT INTO lineage VALUES (1), (2)");
    engines.spark().run("INSERT INTO public.lineage VALUES (3)");
    engines.sql().run("ALTER TABLE lineage ADD COLUMN size int DEFAULT 7");
    List<String> before = engines.spark().run("SELECT id, _row_id FROM public.lineage");

    engines.sql().run("UPDATE lineage SET size = 8 WHERE id = 2");

    engines.allSee("lineage", "1|7", "2|8", "3|7");
    assertThat(engines.spark().run("SELECT id, _row_id FROM public.lineage"))
        .containsExactlyInAnyOrderElementsOf(before);
    assertThat(engines.spark().run("SELECT DISTINCT _row_id FROM public.lineage")).hasSize(3);
  }
}
