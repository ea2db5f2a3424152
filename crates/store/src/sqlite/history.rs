//! The SQL of the history. It has a file of its own, so that its many writes never hold up a token or a change.
//!
//! A series is one part of one device, such as its `bgp` table. Times are in milliseconds since 1970.

use std::path::Path;
use std::time::Duration;

use rusqlite::{OptionalExtension, Row, params};

use super::{Store, StoreError};

const MIGRATIONS: [&str; 1] = ["CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    device TEXT NOT NULL,
    part TEXT NOT NULL,
    same_since INTEGER NOT NULL,
    readings INTEGER NOT NULL,
    read_start INTEGER NOT NULL,
    read_end INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    is_whole INTEGER NOT NULL,
    document BLOB NOT NULL,
    UNIQUE (device, part)
) STRICT;
CREATE TABLE deltas (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL,
    same_since INTEGER NOT NULL,
    readings INTEGER NOT NULL,
    earliest INTEGER NOT NULL,
    latest INTEGER NOT NULL,
    lost_keys BLOB NOT NULL,
    document BLOB NOT NULL
) STRICT;
CREATE INDEX deltas_by_series ON deltas (series, latest);
CREATE INDEX deltas_by_time ON deltas (latest);
CREATE TABLE lookup (
    part TEXT NOT NULL,
    device TEXT NOT NULL,
    written INTEGER NOT NULL,
    keys BLOB NOT NULL,
    UNIQUE (part, device)
) STRICT;
CREATE TABLE upkeep (trimmed INTEGER NOT NULL) STRICT;
INSERT INTO upkeep VALUES (0)"];

/// History only adds to an answer, so a question does not wait long for another process's lock.
const READER_LOCK_WAIT: Duration = Duration::from_secs(2);

/// The readings that showed one and the same content.
#[derive(Clone, Copy)]
pub struct Run {
    /// The end of the first.
    pub same_since: i64,
    pub readings: i64,
    /// The start of the last.
    pub read_start: i64,
}

#[derive(Clone, Copy)]
pub struct SeriesRow {
    pub run: Run,
    pub read_end: i64,
    pub digest: i64,
    pub is_whole: bool,
}

/// A change happened after the start of the last reading of `before`, and before `latest`.
pub struct DeltaRow {
    pub before: Run,
    pub latest: i64,
    pub document: Vec<u8>,
}

fn run_at(row: &Row, first: usize) -> rusqlite::Result<Run> {
    Ok(Run { same_since: row.get(first)?, readings: row.get(first + 1)?, read_start: row.get(first + 2)? })
}

const DELTA_COLUMNS: &str = "deltas.same_since, deltas.readings, earliest, latest, deltas.document";

fn delta_of(row: &Row) -> rusqlite::Result<DeltaRow> {
    Ok(DeltaRow { before: run_at(row, 0)?, latest: row.get(3)?, document: row.get(4)? })
}

impl Store {
    pub fn open_history(path: &Path) -> Result<Self, StoreError> {
        Self::open_with(path, &MIGRATIONS)
    }

    pub fn open_history_to_read(path: &Path) -> Result<Self, StoreError> {
        let mut store = Self::connect(path)?;
        store.0.busy_timeout(READER_LOCK_WAIT)?;
        if !store.missing(&MIGRATIONS)?.is_empty() {
            store = Self::open_history(path)?;
        }
        Ok(store)
    }

    /// No other process writes while `work` reads.
    pub fn consistently<T>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let _transaction = self.0.unchecked_transaction()?;
        work(self)
    }

    /// With its id.
    pub fn series(&self, device: &str, part: &str) -> Result<Option<(i64, SeriesRow)>, StoreError> {
        let sql = "SELECT id, same_since, readings, read_start, read_end, digest, is_whole FROM series
            WHERE device = ? AND part = ?";
        let read = |row: &Row| {
            let (run, read_end, digest, is_whole) = (run_at(row, 1)?, row.get(4)?, row.get(5)?, row.get(6)?);
            Ok((row.get(0)?, SeriesRow { run, read_end, digest, is_whole }))
        };
        Ok(self.0.query_row(sql, [device, part], read).optional()?)
    }

    pub fn series_document(&self, id: i64) -> Result<Vec<u8>, StoreError> {
        Ok(self.0.query_row("SELECT document FROM series WHERE id = ?", [id], |row| row.get(0))?)
    }

    /// With no `document`, the one that is there stays.
    pub fn put_series(
        &self,
        [device, part]: [&str; 2],
        row: &SeriesRow,
        document: Option<&[u8]>,
    ) -> Result<(), StoreError> {
        let sql = "INSERT INTO series VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, coalesce(?9, x''))
            ON CONFLICT DO UPDATE SET same_since = ?3, readings = ?4, read_start = ?5, read_end = ?6, digest = ?7,
            is_whole = ?8, document = coalesce(?9, document)";
        let SeriesRow { run: Run { same_since, readings, read_start }, read_end, digest, is_whole } = row;
        let values =
            params![device, part, same_since, readings, read_start, read_end, digest, is_whole, document];
        self.0.execute(sql, values)?;
        Ok(())
    }

    pub fn add_delta(&self, series: i64, row: &DeltaRow, lost_keys: &[u8]) -> Result<(), StoreError> {
        let DeltaRow { before: Run { same_since, readings, read_start }, latest, document } = row;
        let values = params![series, same_since, readings, read_start, latest, lost_keys, document];
        self.0.execute("INSERT INTO deltas VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    /// Those that were first seen after `time`, the newest first.
    pub fn deltas_after(&self, series: i64, time: i64) -> Result<Vec<DeltaRow>, StoreError> {
        let sql =
            format!("SELECT {DELTA_COLUMNS} FROM deltas WHERE series = ? AND latest > ? ORDER BY id DESC");
        Ok(self.0.prepare(&sql)?.query_map([series, time], delta_of)?.collect::<Result<_, _>>()?)
    }

    /// The same of every series, each as its id, its device and its part.
    pub fn changed_after(&self, time: i64) -> Result<Vec<(i64, String, String)>, StoreError> {
        let sql = "SELECT deltas.id, device, part FROM deltas JOIN series ON series.id = series
            WHERE latest > ? ORDER BY latest DESC";
        let read = |row: &Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        Ok(self.0.prepare(sql)?.query_map([time], read)?.collect::<Result<_, _>>()?)
    }

    /// The deltas of `part` in which `key` was lost, each as its id and its device. The newest come first, but for
    /// those in which the byte after the key, which is its weight, is `heavy` or more.
    pub fn deltas_that_lost(
        &self,
        part: &str,
        key: &[u8],
        heavy: u8,
    ) -> Result<Vec<(i64, String)>, StoreError> {
        let sql = "SELECT deltas.id, device FROM deltas JOIN series ON series.id = series
            WHERE part = ?1 AND instr(lost_keys, ?2)
            ORDER BY substr(lost_keys, instr(lost_keys, ?2) + length(?2), 1) >= ?3, latest DESC";
        let read = |row: &Row| Ok((row.get(0)?, row.get(1)?));
        Ok(self.0.prepare(sql)?.query_map(params![part, key, [heavy]], read)?.collect::<Result<_, _>>()?)
    }

    pub fn delta(&self, id: i64) -> Result<Option<DeltaRow>, StoreError> {
        let sql = format!("SELECT {DELTA_COLUMNS} FROM deltas WHERE id = ?");
        Ok(self.0.query_row(&sql, [id], delta_of).optional()?)
    }

    /// For each part of a device, the end of the first reading that is still kept, and the start of the last.
    pub fn spans_of_readings(&self, device: &str) -> Result<Vec<(String, [i64; 2])>, StoreError> {
        let sql = "SELECT part, coalesce(
                (SELECT deltas.same_since FROM deltas WHERE series = series.id ORDER BY latest LIMIT 1), same_since
            ), read_start FROM series WHERE device = ?";
        let read = |row: &Row| Ok((row.get(0)?, [row.get(1)?, row.get(2)?]));
        Ok(self.0.prepare(sql)?.query_map([device], read)?.collect::<Result<_, _>>()?)
    }

    pub fn lookup_keys(&self, part: &str, device: &str) -> Result<Vec<u8>, StoreError> {
        let sql = "SELECT keys FROM lookup WHERE part = ? AND device = ?";
        Ok(self.0.query_row(sql, [part, device], |row| row.get(0)).optional()?.unwrap_or_default())
    }

    pub fn put_lookup_keys(
        &self,
        part: &str,
        device: &str,
        keys: &[u8],
        time: i64,
    ) -> Result<(), StoreError> {
        let sql =
            "INSERT INTO lookup VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET written = ?3, keys = ?4";
        self.0.execute(sql, params![part, device, time, keys])?;
        Ok(())
    }

    /// Gives `visit` each device that has `part`, with its keys.
    pub fn scan_lookup_keys(&self, part: &str, mut visit: impl FnMut(&str, &[u8])) -> Result<(), StoreError> {
        let mut statement = self.0.prepare("SELECT device, keys FROM lookup WHERE part = ?")?;
        let mut rows = statement.query([part])?;
        while let Some(row) = rows.next()? {
            if let (Ok(device), Ok(keys)) = (row.get_ref(0)?.as_str(), row.get_ref(1)?.as_blob()) {
                visit(device, keys);
            }
        }
        Ok(())
    }

    /// Says whether it is this caller's turn, which comes once in each `interval`.
    pub fn claim_trimming(&self, now: i64, interval: i64) -> Result<bool, StoreError> {
        Ok(self.0.execute("UPDATE upkeep SET trimmed = ?1 WHERE abs(?1 - trimmed) >= ?2", [now, interval])?
            > 0)
    }

    /// Deletes the changes that were seen before `oldest`, and the series that have not been read since.
    pub fn trim_history(&self, oldest: i64) -> Result<(), StoreError> {
        self.0.execute("DELETE FROM deltas WHERE latest < ?", [oldest])?;
        self.0.execute("DELETE FROM series WHERE read_end < ?", [oldest])?;
        let sql = "DELETE FROM lookup WHERE written < ? AND NOT EXISTS (
            SELECT 1 FROM series WHERE series.device = lookup.device AND series.part = lookup.part
        )";
        self.0.execute(sql, [oldest])?;
        Ok(())
    }

    pub fn bytes_in_use(&self) -> Result<u64, StoreError> {
        let sql = "SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        Ok(self.0.query_row(sql, [], |row| row.get::<_, i64>(0))?.unsigned_abs())
    }

    /// A time before which about a fiftieth of the changes were seen. With none left, the same of the last readings.
    pub fn age_of_oldest_share(&self) -> Result<Option<i64>, StoreError> {
        let sql = "SELECT 1 + coalesce(
            (SELECT latest FROM deltas ORDER BY latest LIMIT 1 OFFSET (SELECT count(*) / 50 FROM deltas)),
            (SELECT read_end FROM series ORDER BY read_end LIMIT 1 OFFSET (SELECT count(*) / 50 FROM series))
        )";
        Ok(self.0.query_row(sql, [], |row| row.get(0))?)
    }
}
