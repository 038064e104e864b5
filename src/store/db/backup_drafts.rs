//! A backup is first written as a draft, under another name.
//! A killed backup leaves its draft, with buyers' words in it.
//!
//! So a note beside the database says where the draft is. The backup holds the note's lock for as long as it runs.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

const DRAFT_PREFIX: &str = "unfinished-backup-";

pub struct BackupDraft {
    /// The draft is declared first, so that it is removed before its note.
    pub file: NamedTempFile,
    _note: NamedTempFile,
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns the folder of a database's notes, and the prefix of their names. A link to the database gives the same.
fn notes_of(database: &Path) -> io::Result<(PathBuf, String)> {
    let database = database.canonicalize()?;
    Ok((folder_of(&database).into(), format!("{}.backup-note-", database.file_name().unwrap_or_default().display())))
}

impl BackupDraft {
    /// Makes an empty draft beside `backup`, and a locked note of it beside the database.
    pub fn new(database: &Path, backup: &Path) -> io::Result<Self> {
        remove_abandoned(database);
        let file = Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder_of(backup).canonicalize()?)?;
        let (folder, prefix) = notes_of(database)?;
        let mut builder = Builder::new();
        // The server must be able to read the note, even if another user makes the backup.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
        let mut note = builder.prefix(&prefix).tempfile_in(folder)?;
        note.as_file().lock()?;
        note.write_all(file.path().to_string_lossy().as_bytes())?;
        note.as_file().sync_all()?;
        Ok(Self { file, _note: note })
    }
}

/// Removes the drafts of killed backups, and returns whether no draft is left. A running backup's draft stays.
pub fn remove_abandoned(database: &Path) -> bool {
    let remove_all = || {
        let ((folder, prefix), mut is_clean) = (notes_of(database)?, true);
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                is_clean &= remove_if_abandoned(&entry.path()).unwrap_or_else(|error| {
                    tracing::warn!(%error, note = %entry.path().display(), "remove the backup that this note names, and the note");
                    false
                });
            }
        }
        io::Result::Ok(is_clean)
    };
    remove_all()
        .inspect_err(|error| tracing::warn!(%error, "unfinished backups could not be looked for"))
        .unwrap_or(false)
}

fn remove_if_abandoned(note: &Path) -> io::Result<bool> {
    let file = File::open(note)?;
    if file.try_lock().is_err() {
        return Ok(false);
    }
    let draft = io::read_to_string(&file)?;
    // A backup that has not written its note yet may be about to lock it.
    if draft.is_empty() {
        return Ok(true);
    }
    if !Path::new(&draft).file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX)) {
        return Err(io::Error::other("it names no unfinished backup"));
    }
    // A backup from another container may have a folder that cannot be seen from here.
    folder_of(Path::new(&draft)).metadata()?;
    for suffix in ["", "-journal", "-wal", "-shm"] {
        fs::remove_file(format!("{draft}{suffix}"))
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
    }
    fs::remove_file(note).map(|()| true)
}
