package dev.tarn.pipeline.mirror.mysql;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An event of the binary log.
 *
 * @param seconds since 1970
 * @param end the low 32 bits of the offset of the next event
 */
@SuppressWarnings("ArrayRecordComponent") // Events are never compared, and can be large.
record LogEvent(
    Kind kind, int code, long seconds, long serverId, long end, int flags, byte[] data) {
  private static final int ARTIFICIAL = 0x20;
  private static final int IGNORABLE = 0x80;

  /** What an event is, by its codes in MySQL and in MariaDB. */
  enum Kind {
    QUERY(2),
    /** A LOAD DATA that was logged as a statement. */
    LOAD_QUERY(18),
    ROTATE(4),
    FORMAT(15),
    XID(16),
    TABLE_MAP(19),
    INSERT(23, 30),
    UPDATE(24, 31),
    DELETE(25, 32),
    INCIDENT(26),
    HEARTBEAT(27, 41),
    MYSQL_GTID(33, 34, 42),
    MARIADB_GTID(162),
    XA_PREPARE(38),
    /** It says nothing about rows. */
    OTHER(3, 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164),
    UNKNOWN;

    private static final Map<Integer, Kind> BY_CODE = new HashMap<>();

    static {
      Stream.of(values()).forEach(kind -> kind.codes.forEach(code -> BY_CODE.put(code, kind)));
    }

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Integer> codes;

    Kind(Integer... codes) {
      this.codes = List.of(codes);
    }

    static Kind of(int code, int flags) {
      return BY_CODE.getOrDefault(code, (flags & IGNORABLE) != 0 ? OTHER : UNKNOWN);
    }
  }

  Bytes body() {
    return Bytes.of(data);
  }

  /** False for what the server made up for this reader, or sent out of turn. */
  boolean hasPlace() {
    return end != 0 && (flags & ARTIFICIAL) == 0 && kind != Kind.HEARTBEAT;
  }

  /** Of the event that begins a file: see {@link Place#stamp}. */
  String stamp() {
    return serverId + "/" + seconds;
  }

  /** Of rows: MySQL's have a field that MariaDB's lack. */
  boolean hasExtraData() {
    return code >= 30;
  }

  /** Of a rotation. */
  String nextFile() {
    return body().ahead(8).text(data.length - 8);
  }
}
