//! A file that stays in one of an agent's folders for the length of a run.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::NamedTempFile;

/// Dropping it removes the file, and the folders that were made for it if they are empty.
pub struct GuestFile {
    file: NamedTempFile,
    /// Declared after the file, and so dropped after it.
    _made: MadeFolders,
}

/// The innermost first.
struct MadeFolders(Vec<PathBuf>);

impl GuestFile {
    /// An empty file with a name of its own, in the folder of `sibling` and with its extension.
    pub fn beside(sibling: &Path) -> io::Result<Self> {
        let folder = sibling.parent().unwrap_or(sibling);
        let missing = folder.ancestors().take_while(|folder| !folder.exists());
        let made = MadeFolders(missing.map(Path::to_owned).collect());
        fs::create_dir_all(folder)?;
        let suffix = format!(".{}", sibling.extension().unwrap_or_default().display());
        let file =
            tempfile::Builder::new().prefix("squeeze-wrap-").suffix(&suffix).tempfile_in(folder)?;
        Ok(Self { file, _made: made })
    }

    pub fn name(&self) -> String {
        self.file.path().file_name().unwrap_or_default().display().to_string()
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.file.write_all(text.as_bytes())
    }
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        for folder in &self.0 {
            let _ = fs::remove_dir(folder);
        }
    }
}
