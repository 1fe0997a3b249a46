//! Holds every kind of work to its checksums, at a small size.

use pagemark_harness::{Case, check_agreement};
use pagemark_workloads::{Addition, FLOOR, Op, Pick, Size, Timed, Work};

const SOME: Pick = Pick::Scattered(50);

fn every_work() -> Vec<Work> {
    let mut works = vec![
        Work::ReadWide(Op::AnyChanged, SOME),
        Work::ReadWide(Op::Changed, SOME),
        Work::ReadAdded,
        Work::ReadAll,
        Work::Get(SOME),
        Work::Despawn(SOME),
        Work::Despawn(Pick::First(50)),
    ];
    let picks = [
        Pick::None,
        Pick::Clustered(50),
        SOME,
        Pick::Percent(27),
        Pick::All,
    ];
    works.extend(picks.map(Work::ReadChanged));
    works.extend([Pick::Clustered(50), SOME, Pick::All].map(Work::ReadChangedSlices));
    works.extend([SOME, Pick::All].map(Work::Frame));
    works.extend(
        [Timed::Write, Timed::Read, Timed::Whole].map(|part| Work::ListedFrame(SOME, part)),
    );
    works.extend([false, true].map(|batch| Work::Fill { batch }));
    works.extend([Op::WriteInLoop, Op::WriteInForEach, Op::WriteSlices].map(Work::WriteAll));
    works.extend([Op::GetMut, Op::QueryGetMut].map(|op| Work::WriteEach(op, SOME)));
    works.extend([false, true].map(|batch| Work::Spawn { batch }));
    works.extend([false, true].map(|batch| Work::Respawn { batch, count: 50 }));
    let additions = [
        Addition::Vector,
        Addition::Sparse,
        Addition::OneMatrix,
        Addition::SixMatrices,
        Addition::ThirtyMatrices,
    ];
    works.extend(additions.map(|addition| Work::AddRemove(addition, SOME)));
    works
}

#[test]
fn every_engine_does_the_same_work() {
    for work in every_work() {
        // With 125, every digit of an archetype's number has a tag.
        for archetypes in [1, 125] {
            let size = Size {
                rows: 250,
                archetypes,
                passes: 2,
            };
            let engines = crate::every_engine()
                .into_iter()
                .filter(|engine| engine.can_do(work));
            let case = engines.fold(Case::new(format!("{work:?}, {size:?}")), |case, engine| {
                case.contender(engine.name, move || (engine.build)(work, size))
            });
            check_agreement(&case);

            // Engines that all did nothing would agree too.
            let mut floor = (FLOOR.build)(work, size);
            floor.prepare();
            floor.run();
            assert_eq!(
                floor.checksum() == 0,
                work == Work::ReadChanged(Pick::None),
                "{work:?}"
            );
        }
    }
}
