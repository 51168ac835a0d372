package dev.tarn.rest.routes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.Receipts;
import dev.tarn.catalog.Ref;
import dev.tarn.engine.Lake;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Json;
import dev.tarn.rest.call.Prefix;
import dev.tarn.rest.call.Response;
import java.util.List;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;

/** Turns the client's {@code warehouse} into the prefix of its branch or tag. */
public record ConfigRoute(List<String> endpoints) {
  public Response config(Call call) {
    String warehouse =
        call.query("warehouse").filter(name -> !name.isEmpty()).orElse(Lake.DATABASE);
    String branches = Lake.DATABASE + "/";
    if (!warehouse.equals(Lake.DATABASE) && !warehouse.startsWith(branches)) {
      throw new NoSuchWarehouseException(
          "Warehouse does not exist: %s. It is lake, or lake/ and a branch or tag.", warehouse);
    }
    Ref ref =
        call.open(
                warehouse.equals(Lake.DATABASE) ? Ref.MAIN : warehouse.substring(branches.length()))
            .ref();
    ObjectNode json = Json.object().put("idempotency-key-lifetime", Receipts.LIFETIME.toString());
    // PyIceberg uses the routes of views only with this.
    json.putObject("defaults").put("view-endpoints-supported", "true");
    json.putObject("overrides").put("prefix", Prefix.of(ref.name()));
    endpoints.forEach(json.putArray("endpoints")::add);
    return Response.ok(json);
  }
}
