//! What each filter and each kind of query data means, in terms of the model.

use crate::model::Row;
use pagemark::prelude::*;
use pagemark_tests::components::Kind;

/// A filter.
pub trait Admits {
    fn admits(row: &Row) -> bool;
}

/// Query data.
pub trait Predict {
    /// What [`Digest`] gives for this row's item, or `None` if the row does not match.
    fn predict(row: &Row) -> Option<u64>;
}

/// A query's item, reduced to a number so that items of all types compare alike.
pub trait Digest {
    fn digest(self) -> u64;
}

const ABSENT: u64 = u64::MAX;

fn combine(parts: &[u64]) -> u64 {
    let mix = |sum: u64, part: &u64| (sum ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    parts.iter().fold(1, mix)
}

fn flagged(value: u32, added: bool, changed: bool) -> u64 {
    u64::from(value) << 2 | u64::from(added) << 1 | u64::from(changed)
}

impl Admits for () {
    fn admits(_: &Row) -> bool {
        true
    }
}

impl<T: Kind> Admits for With<T> {
    fn admits(row: &Row) -> bool {
        row.present & T::MASK != 0
    }
}

impl<T: Kind> Admits for Without<T> {
    fn admits(row: &Row) -> bool {
        row.present & T::MASK == 0
    }
}

impl<T: Kind + Tracked> Admits for Added<T> {
    fn admits(row: &Row) -> bool {
        row.added & T::MASK != 0
    }
}

impl<T: Kind + Tracked> Admits for Changed<T> {
    fn admits(row: &Row) -> bool {
        row.changed & T::MASK != 0
    }
}

impl Predict for () {
    fn predict(_: &Row) -> Option<u64> {
        Some(0)
    }
}

impl Digest for () {
    fn digest(self) -> u64 {
        0
    }
}

impl<T: Kind> Predict for &T {
    fn predict(row: &Row) -> Option<u64> {
        row.value::<T>().map(u64::from)
    }
}

impl<T: Kind> Digest for &T {
    fn digest(self) -> u64 {
        self.value().into()
    }
}

impl<T: Kind + Tracked> Predict for Ref<'_, T> {
    fn predict(row: &Row) -> Option<u64> {
        let (added, changed) = (Added::<T>::admits(row), Changed::<T>::admits(row));
        Some(flagged(row.value::<T>()?, added, changed))
    }
}

impl<T: Kind + Tracked> Digest for Ref<'_, T> {
    fn digest(self) -> u64 {
        flagged(self.value(), self.is_added(), self.is_changed())
    }
}

impl<D: Predict> Predict for Option<D> {
    fn predict(row: &Row) -> Option<u64> {
        Some(D::predict(row).unwrap_or(ABSENT))
    }
}

impl<D: Digest> Digest for Option<D> {
    fn digest(self) -> u64 {
        self.map_or(ABSENT, D::digest)
    }
}

impl<T: Kind> Predict for Has<T> {
    fn predict(row: &Row) -> Option<u64> {
        Some(With::<T>::admits(row).into())
    }
}

impl Digest for bool {
    fn digest(self) -> u64 {
        self.into()
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($T:ident)*) => {
        impl<$($T: Admits),*> Admits for ($($T,)*) {
            fn admits(row: &Row) -> bool {
                $($T::admits(row))&&*
            }
        }

        impl<$($T: Admits),*> Admits for Or<($($T,)*)> {
            fn admits(row: &Row) -> bool {
                $($T::admits(row))||*
            }
        }

        impl<$($T: Predict),*> Predict for ($($T,)*) {
            fn predict(row: &Row) -> Option<u64> {
                Some(combine(&[$($T::predict(row)?),*]))
            }
        }

        impl<$($T: Predict),*> Predict for AnyOf<($($T,)*)> {
            fn predict(row: &Row) -> Option<u64> {
                let any = $($T::predict(row).is_some())||*;
                <($(Option<$T>,)*)>::predict(row).filter(|_| any)
            }
        }

        impl<$($T: Digest),*> Digest for ($($T,)*) {
            #[expect(non_snake_case, reason = "the type names double as bindings")]
            fn digest(self) -> u64 {
                let ($($T,)*) = self;
                combine(&[$($T.digest()),*])
            }
        }
    };
}

tuples!(A B C D E F G H I J K L M N O);
