-- What a snapshot holds besides its objects. References, roots, dependent handles, strings and
-- arrays are bulk tables: see heap-tables.h.

-- The name of the reference that lies at an offset in a type's objects.
CREATE TABLE fields (
  process INTEGER NOT NULL,
  type INTEGER NOT NULL,
  offset_bytes INTEGER NOT NULL,
  name TEXT NOT NULL,
  PRIMARY KEY (process, type, offset_bytes)
) WITHOUT ROWID;

-- The static fields and methods that `roots.name` refers to.
CREATE TABLE root_names (
  process INTEGER NOT NULL,
  snapshot INTEGER NOT NULL,
  id INTEGER NOT NULL,
  name TEXT NOT NULL,
  PRIMARY KEY (process, snapshot, id)
) WITHOUT ROWID;

-- The text behind `strings.hash`, only if the user asked for it to be recorded.
CREATE TABLE string_values (
  process INTEGER NOT NULL,
  hash INTEGER NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (process, hash)
) WITHOUT ROWID;

-- The whole process's memory, and the part that belongs to the GC, when a snapshot was taken.
CREATE TABLE snapshot_memory (
  process INTEGER NOT NULL,
  snapshot INTEGER NOT NULL,
  resident_bytes INTEGER,
  committed_bytes INTEGER,
  PRIMARY KEY (process, snapshot)
) WITHOUT ROWID;
