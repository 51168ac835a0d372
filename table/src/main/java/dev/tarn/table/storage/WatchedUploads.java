package dev.tarn.table.storage;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;

/**
 * Aborts a request whose body has stopped moving. A socket's timeout covers only reads, and a limit
 * on the whole request would fail a slow line as well as a dead one.
 */
record WatchedUploads(SdkHttpClient client, Duration patience) implements SdkHttpClient {
  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return request
        .contentStreamProvider()
        .<ExecutableHttpRequest>map(body -> new Upload(request, body))
        .orElseGet(() -> client.prepareRequest(request));
  }

  @Override
  public void close() {
    client.close();
  }

  private final class Upload implements ExecutableHttpRequest {
    private final ExecutableHttpRequest sending;

    /** Set by each read of the body, and cleared by each look. */
    private final AtomicBoolean moved = new AtomicBoolean();

    private volatile boolean ended;

    Upload(HttpExecuteRequest request, ContentStreamProvider body) {
      sending =
          client.prepareRequest(
              HttpExecuteRequest.builder()
                  .request(request.httpRequest())
                  .contentStreamProvider(() -> watched(body.newStream()))
                  .build());
    }

    private InputStream watched(InputStream body) {
      return new FilterInputStream(body) {
        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
          moved.set(true);
          return super.read(buffer, offset, length);
        }
      };
    }

    @Override
    public HttpExecuteResponse call() throws IOException {
      lookLater();
      try {
        return sending.call();
      } finally {
        ended = true;
      }
    }

    private void lookLater() {
      CompletableFuture.delayedExecutor(patience.toMillis(), TimeUnit.MILLISECONDS)
          .execute(this::look);
    }

    private void look() {
      if (!ended && moved.getAndSet(false)) {
        lookLater();
      } else if (!ended) {
        abort();
      }
    }

    @Override
    public void abort() {
      sending.abort();
    }
  }
}
