//! On a desktop, settings come from the command line, and the save is a file.

use std::{
    error::Error,
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
};

use pagemark_city::Settings;

/// A city that you can edit, undo and scrub.
#[derive(argh::FromArgs)]
struct Options {
    /// how many entities, from 1,000 to 4,000,000 (default 1,000,000)
    #[argh(
        option,
        default = "Settings::default().entities",
        from_str_fn(entities)
    )]
    entities: usize,
    /// each number gives another city (default 1)
    #[argh(option, default = "Settings::default().seed")]
    seed: u64,
    /// where to save and load (default city.save)
    #[argh(option, default = "PathBuf::from(\"city.save\")")]
    file: PathBuf,
}

/// The map of a larger city would not fit in a texture of 4,096 pixels.
fn entities(text: &str) -> Result<usize, String> {
    let count = text.replace([',', '_'], "").parse().ok();
    let count = count.filter(|it| (1_000..=4_000_000).contains(it));
    count.ok_or_else(|| "give a number from 1,000 to 4,000,000".into())
}

pub fn start() -> (Settings, Store) {
    let Options {
        entities,
        seed,
        file,
    } = argh::from_env();
    let settings = Settings {
        entities,
        seed,
        ..Settings::default()
    };
    (
        settings,
        Store {
            file,
            outcome: None,
        },
    )
}

/// Keeps one save.
pub struct Store {
    file: PathBuf,
    outcome: Option<io::Result<Vec<u8>>>,
}

impl Store {
    pub fn name(&self) -> String {
        self.file.display().to_string()
    }

    pub fn begin_write(&mut self, bytes: &[u8]) {
        self.outcome = Some(self.replace_file(bytes).map(|()| Vec::new()));
    }

    pub fn begin_read(&mut self) {
        self.outcome = Some(fs::read(&self.file));
    }

    /// What was read, or no bytes after a write.
    pub fn take_outcome(&mut self) -> Option<Result<Vec<u8>, Box<dyn Error>>> {
        Some(self.outcome.take()?.map_err(Into::into))
    }

    /// A crash leaves the old file or the new one, whole.
    fn replace_file(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = self.file.with_added_extension("draft");
        let mut file = File::create(&draft)?;
        let written = file.write_all(bytes).and_then(|()| file.sync_all());
        drop(file);
        written
            .and_then(|()| fs::rename(&draft, &self.file))
            .inspect_err(|_| _ = fs::remove_file(&draft))
    }
}
