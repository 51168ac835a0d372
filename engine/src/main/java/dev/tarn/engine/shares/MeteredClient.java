package dev.tarn.engine.shares;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Client;
import dev.tarn.engine.Notice;
import dev.tarn.engine.access.Door;
import java.io.InputStream;
import java.io.OutputStream;

/** A client whose COPY data counts as a result. */
public record MeteredClient(Client client, Meter meter) implements Client {
  @Override
  public Door door() {
    return client.door();
  }

  @Override
  public String peer() {
    return client.peer();
  }

  @Override
  public void disconnect(TarnException reason) {
    client.disconnect(reason);
  }

  @Override
  public void notice(Notice notice) {
    client.notice(notice);
  }

  @Override
  public void progress(String step, double fraction) {
    client.progress(step, fraction);
  }

  @Override
  public InputStream copyIn(int columns, boolean binary) {
    return client.copyIn(columns, binary);
  }

  @Override
  public OutputStream copyOut(int columns, boolean binary) {
    return meter.copying(() -> client.copyOut(columns, binary));
  }
}
