package dev.tarn.engine;

/** Whether a session is inside BEGIN. */
public enum TransactionStatus {
  IDLE,
  OPEN,
  FAILED
}
