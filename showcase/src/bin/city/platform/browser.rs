//! In a browser the save is in IndexedDB, through `web/store.js`. Local storage is too small.

#![expect(unsafe_code, reason = "calls JavaScript")]

use std::error::Error;

use pagemark_city::Settings;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Copies `length` bytes before it returns.
    fn store_begin_write(bytes: *const u8, length: usize);
    safe fn store_begin_read();
    /// Negative until there is an outcome.
    safe fn store_outcome_length() -> isize;
    /// Writes that many bytes. They are a message if it returns 0.
    fn store_take_outcome(bytes: *mut u8) -> u32;
}

pub fn start() -> (Settings, Store) {
    (Settings::default(), Store)
}

/// Keeps one save.
pub struct Store;

impl Store {
    pub fn name(&self) -> String {
        "this browser".into()
    }

    pub fn begin_write(&mut self, bytes: &[u8]) {
        // SAFETY: the pointer and the length are those of one slice, which is only read in this call.
        unsafe { store_begin_write(bytes.as_ptr(), bytes.len()) }
    }

    pub fn begin_read(&mut self) {
        store_begin_read();
    }

    /// What was read, or no bytes after a write. It is `None` while the browser is at work.
    pub fn take_outcome(&mut self) -> Option<Result<Vec<u8>, Box<dyn Error>>> {
        let mut bytes = vec![0; usize::try_from(store_outcome_length()).ok()?];
        // SAFETY: `bytes` has the outcome's length, and no other JavaScript runs between the two calls.
        Some(match unsafe { store_take_outcome(bytes.as_mut_ptr()) } {
            0 => Err(String::from_utf8_lossy(&bytes).into()),
            _ => Ok(bytes),
        })
    }
}
