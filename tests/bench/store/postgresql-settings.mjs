// PostgreSQL's settings, both as a peer and as Tickyard's store.

// All that makes a commit durable stays on. No checkpoint falls within a run.
export const SETTINGS = {
  fsync: "on",
  synchronous_commit: "on",
  shared_buffers: "256MB",
  max_wal_size: "8GB",
  checkpoint_timeout: "1h",
  wal_init_zero: "on",
};
