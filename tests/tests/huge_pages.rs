//! The advice to use huge pages ends with the array that it was for. This reads the mappings of the
//! process, so it is the only test of its binary.
#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "an allocator")]

use pagemark::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::{fs, ops::Range, path::Path, sync::Mutex};

/// Keeps each large block that is freed, like any allocator that means to use it again.
struct Hoarder;

#[global_allocator]
static ALLOCATOR: Hoarder = Hoarder;

static FREED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

// SAFETY: every block is one of `System`.
unsafe impl GlobalAlloc for Hoarder {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() >= 1 << 20 {
            let start = block.expose_provenance();
            FREED.lock().unwrap().push(start..start + layout.size());
        } else {
            // SAFETY: the same contract.
            unsafe { System.dealloc(block, layout) }
        }
    }
}

#[derive(Component)]
struct Value(u64);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Rare;

/// The mappings that have the flag: `hg` asks for huge pages, and `nh` forbids them.
fn mappings(flag: &str) -> Vec<Range<usize>> {
    let (mut found, mut mapping) = (Vec::new(), 0..0);
    let address = |hex| usize::from_str_radix(hex, 16).unwrap();
    let smaps = fs::read_to_string("/proc/self/smaps").unwrap();
    for mut words in smaps.lines().map(str::split_whitespace) {
        let first = words.next().unwrap();
        if let Some((start, end)) = first.split_once('-') {
            mapping = address(start)..address(end);
        } else if first == "VmFlags:" && words.any(|word| word == flag) {
            found.push(mapping.clone());
        }
    }
    found
}

#[track_caller]
fn assert_freed_memory_has_no_advice() {
    let freed = FREED.lock().unwrap().clone();
    assert!(!freed.is_empty());
    for mapping in [mappings("hg"), mappings("nh")].concat() {
        let overlaps = |it: &&Range<usize>| it.start < mapping.end && mapping.start < it.end;
        assert_eq!(freed.iter().find(overlaps), None);
    }
}

#[test]
fn advice_ends_when_an_array_moves_shrinks_or_is_freed() {
    if !Path::new("/sys/kernel/mm/transparent_hugepage").exists() {
        return eprintln!("skipped: this kernel has no transparent huge pages");
    }
    /// At four bytes a row, an array holds a whole huge page wherever it starts.
    const ROWS: usize = 1_100_000;
    let before = mappings("hg");
    let fill = |world: &mut World, rows: usize| {
        let ids = Vec::from_iter(world.spawn_batch((0..rows as u64).map(Value)));
        world.entity_mut(ids[rows - 1]).insert(Rare);
        ids
    };
    let mut world = World::new();
    let mut ids = fill(&mut world, ROWS);
    let middle = ids[ROWS / 2];
    let is_advised = |world: &World| {
        let value = std::ptr::from_ref(world.get::<Value>(middle).unwrap());
        mappings("hg").iter().any(|it| it.contains(&value.addr()))
    };
    assert!(is_advised(&world));

    // Every array doubles.
    ids.extend(fill(&mut world, 5_000));
    assert!(is_advised(&world));
    assert_freed_memory_has_no_advice();

    world.shrink_to_fit();
    assert!(is_advised(&world));
    assert_freed_memory_has_no_advice();
    let value = |&id| world.get::<Value>(id).unwrap().0;
    assert!(ids.iter().map(value).eq((0..ROWS as u64).chain(0..5_000)));

    // Large arrays become small ones.
    world.despawn_batch(ids.drain(10..));
    world.shrink_to_fit();
    assert_freed_memory_has_no_advice();

    drop(world);
    assert_freed_memory_has_no_advice();
    assert_eq!(mappings("hg"), before);
}
