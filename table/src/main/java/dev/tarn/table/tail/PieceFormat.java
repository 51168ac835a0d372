package dev.tarn.table.tail;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A piece as bytes. Numbers are unsigned LEB128, and a list is its length and its items.
 *
 * <pre>
 * piece     = 1, list of batches, row set (removed), list of runs, row set (shuffled),
 *             list of names (targets), number of purged changes, CRC-32C of all before it in four bytes
 * batch     = list of field ids, number of rows, and for each row a text for each field
 * text      = 0 for NULL, or its length + 1 and its UTF-8
 * name      = the number of an earlier name, from 1; or 0 and a text
 * row set   = list of (name, positions)
 * run       = name (source), positions, name (target), first position
 * positions = list of gaps, or 0 and a bitmap in Roaring's portable format
 * </pre>
 */
final class PieceFormat {
  private static final int VERSION = 1;
  private static final int MOST_GAPS = 16;

  private PieceFormat() {}

  static byte[] write(TailPiece piece) {
    Encoder out = new Encoder();
    out.number(VERSION);
    out.list(batches(piece.rows()), out::batch);
    out.rowSet(piece.removed());
    out.list(piece.moves().runs(), out::run);
    out.rowSet(piece.moves().shuffled());
    out.list(piece.moves().targets(), out::name);
    out.number(piece.purged());
    return out.sealed();
  }

  static TailPiece read(ByteBuffer content) throws IOException {
    int end = content.limit() - Integer.BYTES;
    if (checksum(content.slice(0, end)) != content.getInt(end)) {
      throw new IOException("the checksum differs");
    }
    Decoder in = new Decoder(content);
    if (in.number() != VERSION) {
      throw new IOException("the format is unknown");
    }
    return new TailPiece(
        in.list(in::batch).stream().flatMap(List::stream).toList(),
        in.rowSet(),
        new Moves(in.list(in::run), in.rowSet(), Set.copyOf(in.list(in::name))),
        in.number());
  }

  private static int checksum(ByteBuffer bytes) {
    CRC32C sum = new CRC32C();
    sum.update(bytes);
    return (int) sum.getValue();
  }

  /** A transaction that alters its table writes rows of several shapes. */
  private static List<List<Cells>> batches(List<Cells> rows) {
    List<List<Cells>> batches = new ArrayList<>();
    int start = 0;
    for (int i = 1; i <= rows.size(); i++) {
      if (i == rows.size() || !rows.get(i).fieldIds().equals(rows.get(start).fieldIds())) {
        batches.add(rows.subList(start, i));
        start = i;
      }
    }
    return batches;
  }

  private static final class Encoder {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Map<String, Integer> names = new HashMap<>();

    void number(int value) {
      int rest = value;
      for (; (rest & ~0x7F) != 0; rest >>>= 7) {
        bytes.write((rest & 0x7F) | 0x80);
      }
      bytes.write(rest);
    }

    <T> void list(Collection<T> items, Consumer<T> item) {
      number(items.size());
      items.forEach(item);
    }

    void text(@Nullable String text) {
      byte[] encoded = text == null ? new byte[0] : text.getBytes(UTF_8);
      number(text == null ? 0 : encoded.length + 1);
      bytes.writeBytes(encoded);
    }

    void name(String name) {
      Integer known = names.putIfAbsent(name, names.size() + 1);
      number(known == null ? 0 : known);
      if (known == null) {
        text(name);
      }
    }

    void batch(List<Cells> rows) {
      list(rows.get(0).fieldIds(), this::number);
      list(rows, row -> row.texts().forEach(this::text));
    }

    void rowSet(Map<String, RoaringBitmap> rows) {
      list(
          rows.entrySet(),
          source -> {
            name(source.getKey());
            positions(source.getValue());
          });
    }

    void run(Moves.Run run) {
      name(run.source());
      positions(run.positions());
      name(run.target());
      number(run.first());
    }

    void positions(RoaringBitmap positions) {
      if (!positions.isEmpty() && positions.getCardinality() <= MOST_GAPS) {
        number(positions.getCardinality());
        int last = 0;
        for (int position : positions) {
          number(position - last);
          last = position;
        }
        return;
      }
      RoaringBitmap compact = positions.clone();
      compact.runOptimize();
      ByteBuffer buffer = ByteBuffer.allocate(compact.serializedSizeInBytes());
      compact.serialize(buffer);
      number(0);
      bytes.writeBytes(ByteBuffers.toByteArray(buffer.flip()));
    }

    byte[] sealed() {
      byte[] content = Arrays.copyOf(bytes.toByteArray(), bytes.size() + Integer.BYTES);
      ByteBuffer.wrap(content)
          .putInt(bytes.size(), checksum(ByteBuffer.wrap(content, 0, bytes.size())));
      return content;
    }
  }

  private static final class Decoder {
    private final ByteBuffer bytes;
    private final List<String> names = new ArrayList<>();

    Decoder(ByteBuffer bytes) {
      this.bytes = bytes;
    }

    int number() {
      int value = 0;
      for (int shift = 0; ; shift += 7) {
        byte next = bytes.get();
        value |= (next & 0x7F) << shift;
        if (next >= 0) {
          return value;
        }
      }
    }

    <T> List<T> list(Supplier<T> item) {
      List<T> items = new ArrayList<>();
      for (int left = number(); left > 0; left--) {
        items.add(item.get());
      }
      return items;
    }

    @Nullable String text() {
      int length = number() - 1;
      if (length < 0) {
        return null;
      }
      byte[] encoded = new byte[length];
      bytes.get(encoded);
      return new String(encoded, UTF_8);
    }

    String name() {
      int known = number();
      if (known == 0) {
        names.add(requireNonNull(text()));
      }
      return names.get((known == 0 ? names.size() : known) - 1);
    }

    List<Cells> batch() {
      List<Integer> fieldIds = list(this::number);
      return list(
          () -> {
            List<@Nullable String> texts = new ArrayList<>(fieldIds.size());
            fieldIds.forEach(unused -> texts.add(text()));
            return new Cells(fieldIds, texts);
          });
    }

    Map<String, RoaringBitmap> rowSet() {
      return list(() -> Map.entry(name(), positions())).stream()
          .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    Moves.Run run() {
      return new Moves.Run(name(), positions(), name(), number());
    }

    RoaringBitmap positions() {
      RoaringBitmap positions = new RoaringBitmap();
      int gaps = number();
      for (int i = 0, last = 0; i < gaps; i++) {
        last += number();
        positions.add(last);
      }
      if (gaps == 0) {
        try {
          positions.deserialize(bytes.slice());
        } catch (IOException damage) {
          throw new UncheckedIOException(damage);
        }
        bytes.position(bytes.position() + positions.serializedSizeInBytes());
      }
      return positions;
    }
  }
}
