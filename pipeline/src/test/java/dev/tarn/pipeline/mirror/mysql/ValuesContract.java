package dev.tarn.pipeline.mirror.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each value is what was written, from a copy and from the log alike. */
abstract class ValuesContract extends SourceFixture {
  /** A type, the lake's type, and then pairs of a constant and its text. */
  private static final String COMMON =
      """
      tinyint ; smallint ; -128 ; -128 ; 127 ; 127
      tinyint(1) ; smallint ; 2 ; 2
      tinyint unsigned ; smallint ; 255 ; 255
      smallint unsigned ; integer ; 65535 ; 65535
      mediumint ; integer ; -8388608 ; -8388608
      mediumint unsigned ; integer ; 16777215 ; 16777215
      year ; smallint ; 0 ; 0 ; 2155 ; 2155
      int(8) zerofill ; bigint ; 4294967295 ; 4294967295 ; 7 ; 7
      bigint ; bigint ; -9223372036854775808 ; -9223372036854775808
      bit(1) ; boolean ; 1 ; 1 ; 0 ; 0
      bit(13) ; bigint ; 4097 ; 4097
      bit(64) ; numeric(20,0) ; 18446744073709551615 ; 18446744073709551615
      bigint unsigned ; numeric(20,0) ; 18446744073709551615 ; 18446744073709551615
      decimal(10,2) ; numeric(10,2) ; -0.05 ; -0.05 ; 0 ; 0.00 ; 12345678.9 ; 12345678.90
      decimal(38,0) ; numeric(38,0) ; 1e20 ; 100000000000000000000
      decimal(65,30) ; text ; -12345678901234567890123456789012345.000000000000000000000000000001 ; -12345678901234567890123456789012345.000000000000000000000000000001
      float ; real ; 1.2345678 ; 1.2345678 ; 16777216 ; 1.6777216E7
      float(7,3) ; real ; 1.1 ; 1.1
      double ; double precision ; 0.1 ; 0.1 ; -1.7976931348623157e308 ; -1.7976931348623157E308
      date ; date ; '0000-00-00' ; -infinity ; '1582-10-10' ; 1582-10-10 ; '9999-12-31' ; 9999-12-31 ; '2020-00-15' ; 2020-00-15
      datetime ; timestamp without time zone ; '0000-00-00 00:00:00' ; -infinity ; '2024-03-10 02:30:00' ; 2024-03-10 02:30:00
      datetime(1) ; timestamp without time zone ; '0001-01-01 23:59:59.9' ; 0001-01-01 23:59:59.9
      datetime(6) ; timestamp without time zone ; '9999-12-31 23:59:59.000001' ; 9999-12-31 23:59:59.000001
      timestamp(3) null ; timestamp with time zone ; '2024-01-01 05:30:00.012' ; 2024-01-01 00:00:00.012+00 ; '0000-00-00 00:00:00' ; -infinity
      time ; text ; '838:59:59' ; 838:59:59 ; '-838:59:59' ; -838:59:59 ; '0:0:0' ; 00:00:00
      time(2) ; text ; '-00:00:00.01' ; -00:00:00.01 ; '-25:00:01.5' ; -25:00:01.50
      time(3) ; text ; '-00:00:01.001' ; -00:00:01.001 ; '100:00:00.999' ; 100:00:00.999
      time(6) ; text ; '-01:02:03.000004' ; -01:02:03.000004
      point ; bytea ; point(0, 0) ; \\x00000000010100000000000000000000000000000000000000
      char(100) ; text ; 'pad  ' ; pad ; '' ;\s
      varchar(300) ; text ; 'a,"b" 😀' ; a,"b" 😀 ; '' ;\s
      varchar(9) character set latin1 ; text ; 'é€' ; é€
      text character set koi8r ; text ; 'мир' ; мир
      tinytext character set sjis ; text ; '表示' ; 表示 ; 'abc' ; abc
      char(4) character set utf16 ; text ; 'a😀' ; a😀
      varchar(4) character set utf32 ; text ; 'é' ; é
      varchar(4) collate utf8mb4_bin ; text ; 'é' ; é
      binary(4) ; bytea ; x'01' ; \\x01000000
      varbinary(300) ; bytea ; x'00ff00' ; \\x00ff00 ; '' ; \\x
      longblob ; bytea ; x'c328' ; \\xc328
      enum('a','it''s','é,/* x') character set latin1 ; text ; 'it''s' ; it's ; 3 ; é,/* x ; 'other' ;\s
      set('x','y','ü') ; text ; 'ü,x' ; x,ü ; '' ;\s
      """;

  private static final String MARIADB =
      """
      json ; text ; '{"b":1,  "a":2}' ; {"b":1,  "a":2}
      varchar(4) collate utf8mb4_uca1400_ai_ci ; text ; 'é' ; é
      uuid ; uuid ; '123e4567-e89b-12d3-a456-426655440000' ; 123e4567-e89b-12d3-a456-426655440000 ; 'f47ac10b-58cc-4372-a567-0e02b2c3d479' ; f47ac10b-58cc-4372-a567-0e02b2c3d479
      inet4 ; text ; '192.0.2.0' ; 192.0.2.0
      inet6 ; text ; '2001:db8::' ; 2001:db8:: ; '::ffff:192.0.2.1' ; ::ffff:192.0.2.1 ; '::1' ; ::1 ; '1:0:2:3:4:5:6:7' ; 1::2:3:4:5:6:7 ; '::1.2.3.4' ; ::1.2.3.4 ; '::' ; ::
      """;

  private static final String MYSQL =
      """
      json ; json ; '{"bb":[1,true,null,70000,-5000000000,18446744073709551615],"é":{"c":"q\\\\"\\\\n\\\\u0001"}}' ; {"bb": [1, true, null, 70000, -5000000000, 18446744073709551615], "é": {"c": "q\\"\\n\\u0001"}} ; 'null' ; null
      json ; json ; json_array(1.50, date '2020-01-02', time '-01:00:00.5', timestamp '2020-01-02 03:04:05', x'01') ; [1.50, "2020-01-02", "-01:00:00.500000", "2020-01-02 03:04:05.000000", "base64:type15:AQ=="]
      vector(1) ; bytea ; string_to_vector('[1]') ; \\x0000803f
      varchar(4) character set latin2 ; text ; 'ő' ; ő
      """;

  @Test
  void everyTypeIsExact() throws Exception {
    List<String[]> types =
        (COMMON + (server.isMariaDb() ? MARIADB : MYSQL))
            .lines()
            .map(line -> line.split(" ; ", -1))
            .toList();
    run(
        "CREATE TABLE t ("
            + IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i)[0])
                .collect(joining(", "))
            + ")");
    int rows = types.stream().mapToInt(type -> type.length / 2).max().orElseThrow();
    String insert =
        "SET sql_mode = ''; INSERT INTO t VALUES "
            + IntStream.rangeClosed(1, rows)
                .mapToObj(row -> "(" + cells(types, 2 * row, ", ") + ")")
                .collect(joining(", "));
    List<String> expected =
        IntStream.rangeClosed(1, rows)
            .mapToObj(row -> cells(types, 2 * row + 1, "|"))
            .sorted()
            .toList();

    Replica streamed = replica();
    run(insert);
    streamed.catchUp();
    Replica copied = replica();

    assertThat(streamed.recopies()).isEmpty();
    assertThat(streamed.rows("t")).isEqualTo(expected);
    assertThat(copied.rows("t")).isEqualTo(expected);
    assertThat(copied.shape("t").orElseThrow().columns())
        .map(column -> column.type().sqlName())
        .isEqualTo(types.stream().map(type -> type[1]).toList());
  }

  private static String cells(List<String[]> types, int field, String separator) {
    return types.stream()
        .map(type -> field < type.length ? type[field] : "NULL")
        .collect(joining(separator));
  }

  /** The oracle is the server's own printing, which the copy takes. */
  @Test
  void randomNumbersAndTimesAreTheSameFromTheLog() throws Exception {
    run(
        "CREATE TABLE t (j json, d double, f float, n decimal(30,11), t1 time(1), t4 time(4), t5 time(5))");
    Random random = new Random(1);
    Replica replica = replica();
    StringJoiner rows = new StringJoiner(", ");
    for (int i = 0; i < 600; i++) {
      double number =
          i % 3 == 0
              ? Math.pow(10, i / 6 - 50)
              : i % 3 == 1
                  ? Math.scalb(1.0, i - 300)
                  : random.nextGaussian() * Math.pow(10, random.nextInt(50) - 25);
      String time = "sec_to_time(" + BigDecimal.valueOf(random.nextInt(), 5) + ")";
      rows.add(
          "('[%s]', %<s, %s, %s, %s, %<s, %<s)"
              .formatted(
                  number,
                  random.nextFloat(),
                  BigDecimal.valueOf(random.nextLong(), random.nextInt(12)),
                  time));
    }
    run("INSERT INTO t VALUES " + rows);
    replica.catchUp();
    assertThat(replica.rows("t")).hasSize(600);
    assertThat(replica.recopies()).isEmpty();
  }

  @Test
  void largeGeneratedAndHiddenValuesArrive() throws Exception {
    run("SET GLOBAL max_allowed_packet = 67108864");
    run(
        "CREATE TABLE t (id int PRIMARY KEY, body longtext, j json, size int AS (length(body)) VIRTUAL, twice int AS (id * 2) STORED, unseen int DEFAULT 5 INVISIBLE, "
            + (server.isMariaDb() ? "note text, UNIQUE (note))" : "note text, INDEX ((id + 1)))"));
    Replica replica = replica();
    run(
        "INSERT INTO t (id, body, j) VALUES (1, repeat('x', 9000000), json_object('a', repeat('y', 70000), 'b', 100000)); UPDATE t SET id = 2, j = json_set(j, '$.b', 7)");
    replica.catchUp();
    assertThat(replica.rows("t").get(0).endsWith("|9000000|4|5|NULL")).isTrue();
    assertThat(replica.recopies()).isEmpty();
  }
}
