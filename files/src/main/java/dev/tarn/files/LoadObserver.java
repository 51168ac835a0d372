package dev.tarn.files;

/** Hears how a load goes. */
public interface LoadObserver {
  /** Something that Tarn decided about a file, and that its owner should know. */
  void notice(String message);

  /** How far a step has come, from 0 to 1. Any thread may call this. */
  void progress(String step, double fraction);
}
