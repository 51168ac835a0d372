package dev.tarn.table.storage;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Lets the Iceberg library change a table's metadata in memory, without publishing anything. */
public final class DraftOperations implements TableOperations {
  private final FileIO io;
  private TableMetadata current;

  public DraftOperations(TableMetadata metadata, FileIO io) {
    this.current = metadata;
    this.io = io;
  }

  public org.apache.iceberg.Table table() {
    return new BaseTable(this, "draft", report -> {});
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    current = metadata;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return current.location() + "/metadata/" + fileName;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }
}
