package dev.tarn.federation.spark;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;

/** A Protocol Buffers message, read and written by the numbers of its fields. */
record Message(UnknownFieldSet fields) {
  static final Message EMPTY = new Message(UnknownFieldSet.getDefaultInstance());

  static final MethodDescriptor.Marshaller<Message> MARSHALLER =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(Message message) {
          return message.fields().toByteString().newInput();
        }

        @Override
        public Message parse(InputStream bytes) {
          try {
            return new Message(UnknownFieldSet.parseFrom(bytes));
          } catch (IOException malformed) {
            throw Status.UNIMPLEMENTED.withCause(malformed).asRuntimeException();
          }
        }
      };

  static Message of(ByteString bytes) {
    try {
      return new Message(UnknownFieldSet.parseFrom(bytes));
    } catch (InvalidProtocolBufferException malformed) {
      throw new TarnException(ErrorCode.PROTOCOL_VIOLATION, "Spark has sent a malformed message")
          .causedBy(malformed);
    }
  }

  Message with(int number, String text) {
    return with(number, Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(text)));
  }

  Message with(int number, Message inner) {
    return with(number, Field.newBuilder().addLengthDelimited(inner.fields.toByteString()));
  }

  Message with(int number, long value) {
    return with(number, Field.newBuilder().addVarint(value));
  }

  private Message with(int number, Field.Builder field) {
    return new Message(fields.toBuilder().mergeField(number, field.build()).build());
  }

  Stream<ByteString> bytes(int number) {
    return fields.getField(number).getLengthDelimitedList().stream();
  }

  Stream<Message> messages(int number) {
    return bytes(number).map(Message::of);
  }

  String text(int number) {
    return bytes(number).map(ByteString::toStringUtf8).findFirst().orElse("");
  }
}
