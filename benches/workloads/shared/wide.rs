//! The work on many components, which is slow to compile and so left out of some modes.

use pagemark_workloads::{Addition, Job, Op, digest, each, job};

use super::ecs::*;
use super::everyday::{Bodies, addition, reader};
use super::{Extra, Matrix, Position};

/// Names the 13 columns that are never written, and the filter in which the 14th comes last.
macro_rules! columns {
    ($($n:literal)*) => {
        type Untouched = ($(Extra<$n>,)*);
        type AnyChanged = Or<($(Changed<Extra<$n>>,)* Changed<Position>)>;

        fn untouched() -> Untouched {
            ($(Extra::<$n>::default(),)*)
        }
    };
}
columns!(0 1 2 3 4 5 6 7 8 9 10 11 12);

type One = Matrix<0, 0>;
type Six<const GROUP: u8> = (
    Matrix<GROUP, 0>,
    Matrix<GROUP, 1>,
    Matrix<GROUP, 2>,
    Matrix<GROUP, 3>,
    Matrix<GROUP, 4>,
    Matrix<GROUP, 5>,
);
type Thirty = (Six<0>, Six<1>, Six<2>, Six<3>, Six<4>);

pub fn jobs(world: &mut World, op: Op) -> Option<Job<Bodies>> {
    match op {
        Op::AnyChanged => reader!(world, AnyChanged),
        Op::Widen => each(|Bodies(world), entity| _ = world.entity_mut(entity).insert(untouched())),
        _ => addition::<One, One>(world, op, Addition::OneMatrix)
            .or_else(|| addition::<Six<0>, One>(world, op, Addition::SixMatrices))
            .or_else(|| addition::<Thirty, One>(world, op, Addition::ThirtyMatrices)),
    }
}
