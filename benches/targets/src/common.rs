//! What the programs with peers share: a mode of pagemark, and a way to enter contenders.

use pagemark_harness::Case;
use pagemark_workloads::{Engine, Size, Work};

/// Gives the text in `workloads/shared/` what it needs of its parent. Only the listed jobs become
/// machine code, which keeps a rebuild short.
macro_rules! mode {
    ($change:tt, $storage:tt, tracked: $tracked:literal, $($jobs:expr),*) => {
        use pagemark_workloads::{Job, components, each};

        components!(
            pagemark,
            [change = $change, storage = $storage],
            [change = $change, storage = "SparseSet"]
        );

        const TRACKED: bool = $tracked;
        const JOBS: &[everyday::Jobs] = &[$($jobs),*];

        pub trait Insertable: ecs::Bundle + Default {}
        impl<B: ecs::Bundle + Default> Insertable for B {}

        fn insert<B: Insertable>() -> Option<Job<everyday::Bodies>> {
            each(|everyday::Bodies(world), entity| _ = world.entity_mut(entity).insert(B::default()))
        }
    };
}
pub(crate) use mode;

pub fn peer(name: &str) -> Engine {
    let mut peers = pagemark_peers::engines().into_iter();
    peers.find(|peer| peer.name == name).expect("it was built")
}

pub fn size(rows: u32, archetypes: u32) -> Size {
    Size {
        rows,
        archetypes,
        passes: 1,
    }
}

/// Makes a case in which each engine does the same work.
pub fn race(name: impl Into<String>, engines: &[Engine], work: Work, size: Size) -> Case {
    engines.iter().fold(Case::new(name), |case, &engine| {
        case.contender(engine.name, move || (engine.build)(work, size))
    })
}
