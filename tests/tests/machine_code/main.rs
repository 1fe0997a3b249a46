//! What a write costs in a user's release build: the size of `Mut`, and the code of `deref_mut`.
#![cfg(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")))]

mod assembly;
mod probe;

use assembly::{Architecture, Transfer, transfers};
use pagemark::prelude::*;
use pagemark_tests::each_of;

pagemark_tests::check_layouts!();

#[test]
#[ignore = "builds pagemark in release mode; `.ci/run` includes it"]
fn deref_mut_neither_branches_nor_calls() {
    for function in probe::deref_mut_functions() {
        let body = assembly::body(probe::listing(), &function);
        assert_eq!(
            transfers(Architecture::HOST, &body),
            [],
            "{function}: {body:#?}"
        );
    }
}

#[test]
#[ignore = "builds pagemark in release mode; `.ci/run` includes it"]
fn planted_branches_and_calls_are_found() {
    let found = |function| {
        transfers(
            Architecture::HOST,
            &assembly::body(probe::listing(), function),
        )
    };
    assert!(found("planted_branch").contains(&Transfer::Branch));
    assert_eq!(found("planted_call"), [Transfer::Call]);
    assert_eq!(found("planted_tail_call"), [Transfer::Jump]);
}

/// Only one architecture is compiled for here, so the other needs examples.
#[test]
fn mnemonics_of_both_architectures_are_known() {
    use Transfer::*;
    let arm = [
        "b.ne .L1",
        "cbz x0, .L1",
        "tbnz w0, #0, .L1",
        "bl f",
        "blr x8",
        "b f",
        "br x8",
    ];
    let expected = [Branch, Branch, Branch, Call, Call, Jump, Jump];
    assert_eq!(transfers(Architecture::Aarch64, &arm), expected);
    let straight = [
        "bic x0, x0, x1",
        "bfi x0, x1, #1, #2",
        "csel x0, x1, x2, eq",
        "ret",
    ];
    assert_eq!(transfers(Architecture::Aarch64, &straight), []);

    let x86 = [
        "jne .L1",
        "jrcxz .L1",
        "loop .L1",
        "callq *%rax",
        "notrack jmpq *%rax",
    ];
    assert_eq!(
        transfers(Architecture::X86_64, &x86),
        [Branch, Branch, Branch, Call, Jump]
    );
    assert_eq!(
        transfers(Architecture::X86_64, &["cmovel %eax, %ecx", "retq"]),
        []
    );
}

#[test]
fn mut_is_no_larger_than_its_mode_needs() {
    let word = size_of::<usize>();
    let untracked = each_of!(T => size_of::<Mut<T>>(); Untracked, UntrackedSparse);
    assert_eq!(untracked, [word; 2]);
    let default = each_of!(T => size_of::<Mut<T>>(); Plain, PlainSparse, AlignedSparse, Owner);
    assert!(default.iter().all(|&size| size <= 24), "{default:?}");
    let indexed = each_of!(T => size_of::<Mut<T>>(); Page16, Page256Sparse, Page4096, Marker);
    assert!(indexed.iter().all(|&size| size <= 32), "{indexed:?}");
}

#[test]
fn mut_with_history_is_at_most_128_bytes() {
    #[derive(Component, Clone, Copy)]
    #[component(history)]
    struct Least;
    #[derive(Component, Clone)]
    #[component(history = "fields", change = "indexed", storage = "SparseSet")]
    struct Most([String; 9]);

    let sizes = [size_of::<Mut<Least>>(), size_of::<Mut<Most>>()];
    assert!(sizes.iter().all(|&size| size <= 128), "{sizes:?}");
}

#[test]
fn an_optional_entity_is_eight_bytes() {
    assert_eq!(size_of::<Option<Entity>>(), 8);
}
