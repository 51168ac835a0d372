package dev.tarn.table.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/** The warehouse's folder of backups, which can be read without a catalog. */
public record BackupFolder(Store store, String warehouse) {
  private static final String ENDING = ".tarn-backup";
  private static final String NOTE = "cleaned-";

  public static BackupFolder of(Storage storage) {
    return new BackupFolder(storage.storeOf(storage.rootLocation()), storage.rootLocation());
  }

  public String location() {
    return warehouse + "/backups/";
  }

  public String fileOf(String id) {
    return location() + id + ENDING;
  }

  /** Oldest first. */
  public List<String> ids() {
    return names().stream()
        .filter(name -> name.endsWith(ENDING))
        .map(name -> name.substring(0, name.length() - ENDING.length()))
        .toList();
  }

  /** What runs of clean-up have left. There is one, unless runs have overlapped. */
  public List<CleanupNote> notes() {
    return noteFiles().stream()
        .map(
            file ->
                CleanupNote.parse(
                    store.stream(file, content -> new String(content.readAllBytes(), UTF_8)),
                    Storage.nameOf(file)))
        .toList();
  }

  /** The new note is made after the others were seen, so it says all that they do. */
  void replaceNotes(Supplier<CleanupNote> note) {
    List<String> earlier = noteFiles();
    store.write(location() + NOTE + UUID.randomUUID() + ".txt", note.get().text().getBytes(UTF_8));
    earlier.forEach(store::delete);
  }

  private List<String> noteFiles() {
    return names().stream()
        .filter(name -> name.startsWith(NOTE) && name.endsWith(".txt"))
        .map(name -> location() + name)
        .toList();
  }

  private List<String> names() {
    List<String> names = new ArrayList<>();
    store.list(
        location(), false, file -> names.add(file.location().substring(location().length())));
    return names.stream().filter(name -> name.indexOf('/') < 0).sorted().toList();
  }
}
