package dev.tarn.table.tail;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Bytes;
import dev.tarn.catalog.Tails;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

/** The stored form of a piece, and the way in which moves are followed. */
class TailPieceTest {
  private static TailPiece readBack(byte[] content) {
    return TailPiece.read(new Tails.Piece(7, 0, new Bytes(content)));
  }

  private static TailPiece sample() {
    RoaringBitmap many = RoaringBitmap.bitmapOfRange(5, 200_000);
    many.add(Integer.MAX_VALUE);
    return new TailPiece(
        List.of(
            new Cells(List.of(1, 2), Arrays.asList("", null)),
            new Cells(List.of(1, 2), List.of("größe 😀\0", "x".repeat(300))),
            new Cells(List.of(2, 2147483540), List.of("a", "9"))),
        Map.of("s3://b/f.parquet", many, "tail:3", RoaringBitmap.bitmapOf(0, 200)),
        new Moves(
            List.of(new Moves.Run("tail:3", RoaringBitmap.bitmapOf(1), "g", 130)),
            Map.of("h", many),
            Set.of("g", "k")));
  }

  @Test
  void aPieceReadsBackAsItWasWritten() {
    assertThat(readBack(PieceFormat.write(sample()))).isEqualTo(sample());
  }

  /** Stored lakes have these bytes, which follow from the format's description. */
  @Test
  void theFormatStaysAsItIsDescribed() {
    byte[] content =
        PieceFormat.write(
            new TailPiece(
                List.of(new Cells(List.of(1, 300), Arrays.asList("é", null))),
                Map.of("f", RoaringBitmap.bitmapOf(3, 5)),
                Moves.NONE));

    assertThat(HexFormat.of().formatHex(content, 0, content.length - Integer.BYTES))
        .isEqualTo(
            "01"
                + "01"
                + "0201ac02"
                + "01"
                + "03c3a900"
                + "01"
                + "000266"
                + "020302"
                + "000000"
                + "00");
  }

  @Test
  void anyDamagedByteIsFound() {
    byte[] content = PieceFormat.write(sample());
    for (int i = 0; i < content.length; i++) {
      byte[] damaged = content.clone();
      damaged[i] ^= 1;
      assertThatThrownBy(() -> readBack(damaged))
          .hasMessageContaining("commit 7")
          .hasMessageContaining("damaged");
    }
  }

  @Test
  void aMovedRowIsFoundAtItsRankAndOthersStay() {
    Moves moves =
        Moves.exactly(
            List.of(
                new Moves.Run("a", RoaringBitmap.bitmapOf(2, 5, 9), "t", 0),
                new Moves.Run("b", RoaringBitmap.bitmapOf(0), "t", 3),
                new Moves.Run("a", RoaringBitmap.bitmapOf(1), "u", 4)));

    assertThat(
            moves.follow(
                Map.of(
                    "a",
                    RoaringBitmap.bitmapOf(1, 3, 9),
                    "b",
                    RoaringBitmap.bitmapOf(0),
                    "c",
                    RoaringBitmap.bitmapOf(0))))
        .isEqualTo(
            Map.of(
                "t",
                RoaringBitmap.bitmapOf(2, 3),
                "u",
                RoaringBitmap.bitmapOf(4),
                "a",
                RoaringBitmap.bitmapOf(3),
                "c",
                RoaringBitmap.bitmapOf(0)));
  }
}
