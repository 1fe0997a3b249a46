//! The advice to use huge pages ends with the array that it was for. This reads the mappings of the
//! process, so it is the only test of its binary.
#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "an allocator")]

use pagemark::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{fs, path::Path, ptr};

/// Never unmaps a large block, like any allocator that means to use it again.
struct Hoarder;

#[global_allocator]
static ALLOCATOR: Hoarder = Hoarder;

// SAFETY: every block is one of `System`.
unsafe impl GlobalAlloc for Hoarder {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the same contract. The block is ours again, and has room for an address.
        unsafe {
            if layout.size() < MIB {
                return System.dealloc(block, layout);
            }
            // A list of the blocks tells a leak checker that they are not lost.
            let next = HOARD.swap(block, Ordering::Relaxed);
            block.cast::<*mut u8>().write_unaligned(next);
        }
    }
}

static HOARD: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());

const MIB: usize = 1 << 20;

#[derive(Component)]
struct Value(u64);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Rare;

/// The bytes of the mappings that are advised to have huge pages, and advised not to.
fn advised() -> [usize; 2] {
    let (mut totals, mut bytes) = ([0; 2], 0);
    for line in fs::read_to_string("/proc/self/smaps").unwrap().lines() {
        let words = Vec::from_iter(line.split_whitespace());
        match words[0] {
            "Size:" => bytes = words[1].parse::<usize>().unwrap() << 10,
            "VmFlags:" => {
                for (total, flag) in totals.iter_mut().zip(["hg", "nh"]) {
                    *total += if words.contains(&flag) { bytes } else { 0 };
                }
            }
            _ => {}
        }
    }
    totals
}

#[test]
fn advice_ends_when_an_array_moves_shrinks_or_is_freed() {
    if !Path::new("/sys/kernel/mm/transparent_hugepage").exists() {
        return eprintln!("skipped: this kernel has no transparent huge pages");
    }
    const ROWS: usize = 800_000;
    let before = advised();
    let huge = || advised()[0] - before[0];
    let fill = |world: &mut World, rows: usize| {
        let ids = Vec::from_iter(world.spawn_batch((0..rows as u64).map(Value)));
        world.entity_mut(ids[rows - 1]).insert(Rare);
        ids
    };

    let mut world = World::new();
    let mut ids = fill(&mut world, ROWS);
    let at_first = huge();
    assert!(at_first > ROWS * 28, "values, ids and the directory");

    // Every array doubles.
    ids.extend(fill(&mut world, 100));
    assert!(huge().abs_diff(2 * at_first) < MIB);

    world.shrink_to_fit();
    assert!(huge().abs_diff(at_first) < MIB);
    let value = |&id| world.get::<Value>(id).unwrap().0;
    assert!(ids.iter().map(value).eq((0..ROWS as u64).chain(0..100)));

    // Only the directory stays large, at 12 bytes an id.
    world.despawn_batch(ids);
    world.shrink_to_fit();
    assert!(huge().abs_diff(ROWS * 12) < MIB);

    drop(world);
    assert_eq!(advised(), before);
}
