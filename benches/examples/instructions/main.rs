//! The workloads that `benches/instructions.sh` counts. With no argument it lists them; with a
//! name it runs that one and prints a checksum.
//!
//! It is built against other commits too, so it needs no crate but pagemark.

mod access;
mod changes;
mod rollback;
mod structure;
mod values;

use std::hint::black_box;
use std::process::ExitCode;

use pagemark::prelude::*;

use values::{Indexed, SparseIndexed, SparseTicked, SparseUntracked, Ticked, Untracked, Value};

/// Callgrind counts what runs inside this function, which it finds by name.
#[inline(never)]
fn counted(work: &mut dyn FnMut()) {
    black_box(work)();
    // Not a tail call, so that the function is still on the stack during the work.
    black_box(());
}

type Workload = (&'static str, fn() -> u64);

fn in_any_mode<T: Value, Table: Value, Sparse: Value>() -> Vec<Workload> {
    vec![
        ("spawn", structure::spawn::<T>),
        ("spawn_batch", structure::spawn_batch::<T>),
        ("despawn", structure::despawn::<T>),
        ("insert table", structure::insert::<T, Table>),
        ("remove table", structure::remove::<T, Table>),
        ("insert sparse", structure::insert::<T, Sparse>),
        ("remove sparse", structure::remove::<T, Sparse>),
        ("get", access::get::<T>),
        ("get_mut", access::get_mut::<T>),
        ("query get_mut", access::query_get_mut::<T>),
        ("view get_mut", access::view_get_mut::<T>),
        ("iter", access::iter::<T>),
        ("iter_mut", access::iter_mut::<T>),
        ("for_each", access::for_each::<T>),
        ("for_each, 64 tables", access::for_each_in_fragments::<T>),
    ]
}

fn with_tracking<T: Value + Tracked, Table: Value, Sparse: Value>(
    any_of_14: fn() -> u64,
) -> Vec<Workload> {
    let mut workloads = in_any_mode::<T, Table, Sparse>();
    workloads.extend::<[Workload; _]>([
        ("Changed none", changes::scattered::<T, 0>),
        ("Changed clustered", changes::clustered::<T>),
        ("Changed 1%", changes::scattered::<T, 1>),
        ("Changed 27%", changes::scattered::<T, 27>),
        ("Changed all", changes::all::<T>),
        ("Changed none, 64 tables", changes::in_fragments::<T, 0>),
        ("Changed 10%, 64 tables", changes::in_fragments::<T, 64>),
        ("Added all", changes::added::<T>),
        ("14-way Or", any_of_14),
        ("tiny frames", changes::tiny_frames::<T>),
    ]);
    workloads
}

fn main() -> ExitCode {
    let none = in_any_mode::<Untracked, Untracked<1>, SparseUntracked>();
    let default = with_tracking::<Ticked, Ticked<1>, SparseTicked>(changes::any_ticked);
    let indexed = with_tracking::<Indexed, Indexed<1>, SparseIndexed>(changes::any_indexed);
    let history: Vec<Workload> = vec![("rollback", rollback::rewind_and_replay)];
    let modes = [
        ("none", none),
        ("default", default),
        ("indexed", indexed),
        ("history", history),
    ];
    let mut all = modes.into_iter().flat_map(|(mode, workloads)| {
        let named = move |(name, run)| (format!("{name}, {mode}"), run);
        workloads.into_iter().map(named)
    });

    let Some(wanted) = std::env::args().nth(1) else {
        all.for_each(|(name, _)| println!("{name}"));
        return ExitCode::SUCCESS;
    };
    let Some((_, run)) = all.find(|(name, _)| *name == wanted) else {
        eprintln!("no workload is called {wanted:?}; run with no argument for the list");
        return ExitCode::FAILURE;
    };
    println!("{}", run());
    ExitCode::SUCCESS
}
