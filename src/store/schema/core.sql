-- Times are nanoseconds since recording began. NULL is unknown.

-- One row for each recorded process. Every other table has a `process` column that names it.
CREATE TABLE processes (
  id INTEGER PRIMARY KEY,
  pid INTEGER,
  name TEXT NOT NULL,
  contents INTEGER NOT NULL DEFAULT 0,        -- TnContents: what the source reports
  duration_ns INTEGER NOT NULL DEFAULT 0,
  allocated_bytes INTEGER NOT NULL DEFAULT 0,
  finished INTEGER NOT NULL DEFAULT 0,
  last_block INTEGER NOT NULL DEFAULT 0,      -- later blocks belong to no checkpoint yet
  last_snapshot INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE properties (
  process INTEGER, key TEXT, value TEXT,
  PRIMARY KEY (process, key)
) WITHOUT ROWID;

-- Why the recording is incomplete, in words.
CREATE TABLE losses (process INTEGER NOT NULL, text TEXT NOT NULL, UNIQUE (process, text));

-- What `tenure sql` shows as `types` and `functions`. See name-blocks.h.
CREATE TABLE name_blocks (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL,
  kind INTEGER NOT NULL,                      -- TnNameKind
  data BLOB NOT NULL
);

-- The source files that portable PDBs name.
CREATE TABLE source_files (
  process INTEGER NOT NULL, id INTEGER PRIMARY KEY, path TEXT NOT NULL,
  checksum TEXT                               -- "sha1:" or "sha256:" and hexadecimal digits
);

-- The lines of a function's statements. Overloads have a row each.
CREATE TABLE function_lines (
  process INTEGER, function INTEGER, file INTEGER, first_line INTEGER, last_line INTEGER NOT NULL,
  PRIMARY KEY (process, function, file, first_line)
) WITHOUT ROWID;

-- The modules whose functions have no lines.
CREATE TABLE symbol_gaps (
  process INTEGER, module TEXT,
  reason INTEGER NOT NULL,                    -- TnSymbolsGap
  PRIMARY KEY (process, module)
) WITHOUT ROWID;

CREATE TABLE threads (
  process INTEGER, id INTEGER, os_id INTEGER, name TEXT,
  PRIMARY KEY (process, id)
) WITHOUT ROWID;

CREATE TABLE marks (
  process INTEGER NOT NULL, tick INTEGER NOT NULL, time_ns INTEGER NOT NULL, text TEXT NOT NULL
);

CREATE TABLE collections (
  process INTEGER NOT NULL,
  number INTEGER NOT NULL,
  generation INTEGER NOT NULL,                -- the oldest one collected
  background INTEGER NOT NULL,
  induced INTEGER,
  reason TEXT,
  for_snapshot INTEGER NOT NULL,              -- Tenure caused it
  start_ns INTEGER, end_ns INTEGER, pause_ns INTEGER,
  before_bytes INTEGER, after_bytes INTEGER, promoted_bytes INTEGER,
  gen0_before_bytes INTEGER, gen1_before_bytes INTEGER, gen2_before_bytes INTEGER,
  large_before_bytes INTEGER, pinned_before_bytes INTEGER,
  gen0_after_bytes INTEGER, gen1_after_bytes INTEGER, gen2_after_bytes INTEGER,
  large_after_bytes INTEGER, pinned_after_bytes INTEGER
);

CREATE TABLE snapshots (
  process INTEGER, number INTEGER,
  tick INTEGER NOT NULL, time_ns INTEGER NOT NULL, pause_ns INTEGER,
  objects INTEGER NOT NULL, bytes INTEGER NOT NULL, complete INTEGER NOT NULL,
  PRIMARY KEY (process, number)
) WITHOUT ROWID;

-- The long tables, which `tenure sql` shows under their own names. See bulk.h and block.h.
CREATE TABLE bulk_tables (name TEXT PRIMARY KEY, columns TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE bulk_blocks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  process INTEGER NOT NULL, name TEXT NOT NULL, part INTEGER NOT NULL,
  provisional INTEGER NOT NULL,               -- the next checkpoint replaces it
  n_rows INTEGER NOT NULL,
  min_tick INTEGER, max_tick INTEGER,         -- NULL if the table has no `tick`
  max_end_tick INTEGER,                       -- NULL if any row has not ended
  data BLOB NOT NULL
);
CREATE INDEX bulk_blocks_by_table ON bulk_blocks (process, provisional, name, part);
