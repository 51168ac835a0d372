package dev.tarn.table.write;

import dev.tarn.common.TarnException;
import dev.tarn.table.storage.ParquetTail;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

/** Takes the last column out of a Parquet file, without decoding the others. */
final class LastColumn {
  private static final byte[] MAGIC = {'P', 'A', 'R', '1'};

  /** The start of each of the column's chunks, and how many bytes are cut up to its end. */
  private final NavigableMap<Long, Long> cut = new TreeMap<>();

  private LastColumn() {}

  /** A copy beside the file. The column must be of no nested type. */
  static Path cutFrom(Path file) {
    Path copy = file.resolveSibling("cut-" + file.getFileName());
    try (FileChannel in = FileChannel.open(file);
        FileChannel out =
            FileChannel.open(copy, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      new LastColumn()
          .copy(
              ParquetTail.footer(file, file.toString()),
              in,
              in.size() - ParquetTail.bytes(file, file.toString()),
              out);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write " + copy);
    }
    return copy;
  }

  private void copy(FileMetaData footer, FileChannel in, long footerStart, FileChannel out)
      throws IOException {
    NavigableMap<Long, Long> lengths = new TreeMap<>();
    for (RowGroup group : footer.getRow_groups()) {
      ColumnMetaData chunk = group.getColumns().remove(group.getColumnsSize() - 1).getMeta_data();
      lengths.put(ParquetFooter.startOf(chunk), chunk.getTotal_compressed_size());
      group.setTotal_byte_size(group.getTotal_byte_size() - chunk.getTotal_uncompressed_size());
      if (group.isSetTotal_compressed_size()) {
        group.setTotal_compressed_size(
            group.getTotal_compressed_size() - chunk.getTotal_compressed_size());
      }
    }
    long next = 0;
    for (Map.Entry<Long, Long> chunk : lengths.entrySet()) {
      transfer(in, next, chunk.getKey(), out);
      next = chunk.getKey() + chunk.getValue();
      cut.put(chunk.getKey(), next - out.position());
    }
    transfer(in, next, footerStart, out);

    footer.getRow_groups().forEach(this::shift);
    footer.getSchema().remove(footer.getSchemaSize() - 1);
    SchemaElement root = footer.getSchema().get(0);
    root.setNum_children(root.getNum_children() - 1);
    if (footer.isSetColumn_orders()) {
      footer.getColumn_orders().remove(footer.getColumn_ordersSize() - 1);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    org.apache.parquet.format.Util.writeFileMetaData(footer, bytes);
    ByteBuffer end =
        ByteBuffer.allocate(bytes.size() + Integer.BYTES + MAGIC.length)
            .order(ByteOrder.LITTLE_ENDIAN);
    end.put(bytes.toByteArray()).putInt(bytes.size()).put(MAGIC).flip();
    while (end.hasRemaining()) {
      out.write(end);
    }
  }

  private static void transfer(FileChannel in, long start, long end, FileChannel out)
      throws IOException {
    for (long at = start; at < end; ) {
      long moved = in.transferTo(at, end - at, out);
      if (moved == 0) {
        throw new EOFException("the file ends before its footer says");
      }
      at += moved;
    }
  }

  private void shift(RowGroup group) {
    if (group.isSetFile_offset()) {
      group.setFile_offset(shifted(group.getFile_offset()));
    }
    for (ColumnChunk column : group.getColumns()) {
      column.setFile_offset(shifted(column.getFile_offset()));
      // A page index has offsets within it, and readers do without one.
      column.unsetOffset_index_offset();
      column.unsetOffset_index_length();
      column.unsetColumn_index_offset();
      column.unsetColumn_index_length();
      ColumnMetaData chunk = column.getMeta_data();
      chunk.setData_page_offset(shifted(chunk.getData_page_offset()));
      if (chunk.isSetDictionary_page_offset()) {
        chunk.setDictionary_page_offset(shifted(chunk.getDictionary_page_offset()));
      }
      if (chunk.isSetBloom_filter_offset()) {
        chunk.setBloom_filter_offset(shifted(chunk.getBloom_filter_offset()));
      }
    }
  }

  private long shifted(long offset) {
    Map.Entry<Long, Long> before = cut.lowerEntry(offset);
    return before == null ? offset : offset - before.getValue();
  }
}
