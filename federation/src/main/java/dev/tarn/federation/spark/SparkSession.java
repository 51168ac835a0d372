package dev.tarn.federation.spark;

import com.google.protobuf.ByteString;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session of its own on a Spark Connect server. The numbers of the fields are those of Spark's
 * {@code base.proto}, {@code commands.proto} and {@code relations.proto}.
 */
public final class SparkSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SparkSession.class);
  private static final int MAX_REPLY_BYTES = 64 << 20;
  private static final Duration ANSWER_TIME = Duration.ofMinutes(1);
  private static final Duration FAREWELL_TIME = Duration.ofSeconds(5);

  /** A gRPC server hangs up on a client that pings more often than every five minutes. */
  private static final Duration PING_PAUSE = Duration.ofMinutes(6);

  private final SparkFailures failures;
  private final Cancellation cancellation;
  private final ManagedChannel channel;
  private final Message header;
  private boolean reached;

  /** {@code secrets} are kept out of its errors. */
  public SparkSession(
      SparkAddress address,
      Optional<String> token,
      String user,
      Set<String> secrets,
      Cancellation cancellation) {
    this.failures = new SparkFailures(address, secrets);
    this.cancellation = cancellation;
    Metadata login = new Metadata();
    token.ifPresent(
        secret ->
            login.put(
                Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
                "Bearer " + secret));
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(address.host(), address.port())
            .intercept(MetadataUtils.newAttachHeadersInterceptor(login))
            .maxInboundMessageSize(MAX_REPLY_BYTES)
            .maxInboundMetadataSize(MAX_REPLY_BYTES)
            .keepAliveTime(PING_PAUSE.toSeconds(), TimeUnit.SECONDS)
            .disableRetry();
    channel = (address.tls() ? builder.useTransportSecurity() : builder.usePlaintext()).build();
    header =
        Message.EMPTY.with(1, UUID.randomUUID().toString()).with(2, Message.EMPTY.with(1, user));
  }

  /** Sets some of the session's configuration. */
  public void configure(Map<String, String> settings) {
    Message pairs = Message.EMPTY;
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      pairs = pairs.with(1, Message.EMPTY.with(1, setting.getKey()).with(2, setting.getValue()));
    }
    call("Config", header.with(3, Message.EMPTY.with(1, pairs)), within(ANSWER_TIME), reply -> {});
  }

  /** Runs a statement to its end. A query's rows are computed, and stay in Spark. */
  public void execute(String sql) {
    List<Message> results = new ArrayList<>();
    Message command = Message.EMPTY.with(5, Message.EMPTY.with(6, relation(sql)));
    run(
        Message.EMPTY.with(2, command),
        reply -> reply.messages(5).flatMap(result -> result.messages(1)).forEach(results::add));
    // A command has given its rows as a local relation. A query has only been analyzed.
    results.stream()
        .filter(result -> result.bytes(11).findAny().isEmpty())
        .forEach(
            query ->
                run(Message.EMPTY.with(2, Message.EMPTY.with(2, discarding(query))), reply -> {}));
  }

  /** A write to the format {@code noop}, in the mode that overwrites. */
  private static Message discarding(Message relation) {
    return Message.EMPTY.with(1, relation).with(2, "noop").with(5, 2);
  }

  /** The first column of a small result, as text. */
  public List<String> texts(String sql) {
    List<String> values = new ArrayList<>();
    run(
        Message.EMPTY.with(1, relation(sql)),
        reply ->
            reply
                .messages(2)
                .flatMap(batch -> batch.bytes(2))
                .forEach(batch -> decode(batch, values)));
    return values;
  }

  private static void decode(ByteString stream, List<String> values) {
    try (BufferAllocator memory = new RootAllocator();
        ArrowStreamReader reader = new ArrowStreamReader(stream.newInput(), memory)) {
      while (reader.loadNextBatch()) {
        FieldVector column = reader.getVectorSchemaRoot().getVector(0);
        IntStream.range(0, column.getValueCount())
            .forEach(row -> values.add(String.valueOf(column.getObject(row))));
      }
    } catch (IOException malformed) {
      throw new TarnException(ErrorCode.PROTOCOL_VIOLATION, "Spark has sent malformed rows")
          .causedBy(malformed);
    }
  }

  private static Message relation(String sql) {
    return Message.EMPTY.with(10, Message.EMPTY.with(1, sql));
  }

  /** It is not reattachable, so Spark stops the work if this process dies. */
  private void run(Message plan, Consumer<Message> replies) {
    call("ExecutePlan", header.with(3, plan).with(4, "Tarn"), CallOptions.DEFAULT, replies);
  }

  private void call(
      String method, Message request, CallOptions options, Consumer<Message> replies) {
    ClientCall<Message, Message> call = channel.newCall(describe(method), options);
    cancellation.during(
        () -> call.cancel("cancelled", null),
        () -> {
          try {
            ClientCalls.blockingServerStreamingCall(call, request).forEachRemaining(replies);
            reached = true;
            return true;
          } catch (StatusRuntimeException failure) {
            throw failures.of(failure, reached);
          }
        });
  }

  private static CallOptions within(Duration time) {
    return CallOptions.DEFAULT.withDeadlineAfter(time.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** On the wire, a call with one reply is a stream of one. */
  private static MethodDescriptor<Message, Message> describe(String method) {
    return MethodDescriptor.newBuilder(Message.MARSHALLER, Message.MARSHALLER)
        .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
        .setFullMethodName("spark.connect.SparkConnectService/" + method)
        .build();
  }

  /** Stops whatever still runs, and lets Spark forget the session's settings. */
  @Override
  public void close() {
    try {
      if (reached) {
        farewell("Interrupt", header.with(4, 1));
        farewell("ReleaseSession", header);
      }
    } catch (StatusRuntimeException failure) {
      LOG.debug("Spark's session is left to time out: {}", failure.getStatus().getCode());
    } finally {
      channel.shutdownNow();
    }
  }

  private void farewell(String method, Message request) {
    ClientCalls.blockingServerStreamingCall(
            channel, describe(method), within(FAREWELL_TIME), request)
        .forEachRemaining(reply -> {});
  }
}
