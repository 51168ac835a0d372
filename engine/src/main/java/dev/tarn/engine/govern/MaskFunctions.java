package dev.tarn.engine.govern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import dev.tarn.engine.context.Context;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** {@code mask_hash}, which needs the lake's key. The other masks are the dialect's. */
public final class MaskFunctions {
  /** Outside a mask it is a superuser's, since anyone who can hash guesses can test them. */
  public static final String HASH = "mask_hash";

  private static final String ALGORITHM = "HmacSHA256";

  private static final String FUNCTION = "__tarn_hash";

  /** By a handle that lasts as long as a query's connection, so that no SQL holds the key. */
  private static final Map<String, Hashing> OPEN = new ConcurrentHashMap<>();

  private record Hashing(SecretKeySpec key, Function<byte[], String> form) {}

  private MaskFunctions() {}

  public static void registerOn(Duck duck) {
    duck.registerTextFunction(FUNCTION, MaskFunctions::run);
  }

  private static void run(DuckDBDataChunkReader input, DuckDBWritableVector output) {
    @Nullable String[] results = new String[(int) input.rowCount()];
    if (results.length == 0) {
      return;
    }
    Hashing hashing = requireNonNull(OPEN.get(input.vector(0).getString(0)), "the query is closed");
    Mac mac = macOf(hashing.key());
    DuckDBReadableVector values = input.vector(1);
    for (int row = 0; row < results.length; row++) {
      if (!values.isNull(row)) {
        results[row] = hashing.form().apply(mac.doFinal(values.getString(row).getBytes(UTF_8)));
      }
    }
    output.setStrings(0, results);
  }

  /** Gives a value of its argument's type, so that it fits its column and joins. */
  public static SqlFunction hash(Context context, DuckSession session) {
    return arguments -> {
      SqlType type =
          arguments.size() == 1 ? arguments.get(0).type().orElse(Simple.VARIANT) : Simple.VARIANT;
      SqlType result =
          type instanceof SqlType.Varchar || type == Simple.UNKNOWN ? Simple.TEXT : type;
      Function<byte[], String> form = formOf(result);
      SecretKeySpec key = new SecretKeySpec(context.lake().keys().secret(HASH), ALGORITHM);
      String handle = UUID.randomUUID().toString();
      OPEN.put(handle, new Hashing(key, form));
      session.onClose(() -> OPEN.remove(handle));
      String sql =
          FUNCTION
              + "("
              + Quoting.literal(handle)
              + ", CAST("
              + arguments.get(0).sql()
              + " AS VARCHAR))";
      return new SqlFunction.Expansion(
          "CAST(" + sql + " AS " + DuckTypes.sql(result) + ")", result);
    };
  }

  private static Function<byte[], String> formOf(SqlType type) {
    if (type == Simple.TEXT) {
      return HexFormat.of()::formatHex;
    } else if (type == Simple.BIGINT) {
      return digest -> Long.toString(ByteBuffer.wrap(digest).getLong() >>> 1);
    } else if (type == Simple.INTEGER) {
      return digest -> Integer.toString(ByteBuffer.wrap(digest).getInt() >>> 1);
    } else if (type == Simple.UUID) {
      return digest -> UUID.nameUUIDFromBytes(digest).toString();
    }
    throw new TarnException(
        ErrorCode.UNDEFINED_FUNCTION, "function %s takes one text, integer, bigint or uuid", HASH);
  }

  private static Mac macOf(SecretKeySpec key) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("every Java has " + ALGORITHM, missing);
    }
  }
}
