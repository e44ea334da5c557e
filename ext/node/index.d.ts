/** A connection that can load extensions, such as better-sqlite3's `Database`. */
export interface Connection {
  loadExtension(path: string): unknown;
}

/** The path of the extension, for any SQLite binding or for the shell's `.load`. */
export function getLoadablePath(): string;

/** Loads hbloom into a connection. */
export function load(db: Connection): void;
