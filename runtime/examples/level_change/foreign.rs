//! Stands in for a script engine or a graphics driver, where each call is costly however little
//! it carries.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard},
    thread,
};

/// Names an object in the runtime. Dropping it releases nothing.
pub struct Handle(u32);

pub struct Runtime {
    objects: BTreeMap<u32, &'static str>,
    next: u32,
    /// The size of each call to `bind`.
    pub binds: Vec<usize>,
    /// The size of each call to `release`.
    pub releases: Vec<usize>,
}

/// A `reclaim` function has no context, so the runtime is a global.
pub fn runtime() -> MutexGuard<'static, Runtime> {
    static RUNTIME: Mutex<Runtime> = Mutex::new(Runtime {
        objects: BTreeMap::new(),
        next: 0,
        binds: Vec::new(),
        releases: Vec::new(),
    });
    RUNTIME.lock().expect("no earlier call panicked")
}

impl Runtime {
    /// Makes an object of each model.
    pub fn bind(&mut self, models: Vec<&'static str>) -> Vec<Handle> {
        announce("bind", models.len());
        self.binds.push(models.len());
        let bind = |model| {
            self.next += 1;
            self.objects.insert(self.next, model);
            Handle(self.next)
        };
        models.into_iter().map(bind).collect()
    }

    pub fn release(&mut self, handles: Vec<Handle>) {
        announce("release", handles.len());
        self.releases.push(handles.len());
        for Handle(id) in handles {
            self.objects.remove(&id).expect("it is released only once");
        }
    }

    /// The model of each live object.
    pub fn models(&self) -> Vec<&'static str> {
        self.objects.values().copied().collect()
    }
}

fn announce(call: &str, handles: usize) {
    let thread = thread::current();
    let name = thread.name().unwrap_or("unnamed");
    println!("  {call} {handles} handles in one call, on the {name} thread");
}
