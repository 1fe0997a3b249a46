//! Implements traits for tuples.

/// Calls `$implement!(T0 U0 0, T1 U1 1, ..)` for each length of tuple from 0 to 15. Each member
/// gets two names for type parameters, and its place. `up to 16` and `up to 20` go further.
macro_rules! for_each_tuple {
    ($implement:ident, up to 16) => {
        $crate::base::tuples::for_each_tuple!($implement, and T15 U15 15);
    };
    ($implement:ident, up to 20) => {
        $crate::base::tuples::for_each_tuple!($implement, and
            T15 U15 15 T16 U16 16 T17 U17 17 T18 U18 18 T19 U19 19
        );
    };
    ($implement:ident $(, and $($more:tt)*)?) => {
        $crate::base::tuples::for_each_tuple!($implement []
            T0 U0 0 T1 U1 1 T2 U2 2 T3 U3 3 T4 U4 4 T5 U5 5 T6 U6 6 T7 U7 7 T8 U8 8 T9 U9 9
            T10 U10 10 T11 U11 11 T12 U12 12 T13 U13 13 T14 U14 14 $($($more)*)?
        );
    };
    ($implement:ident [$($T:ident $U:ident $place:tt)*]) => {
        $implement!($($T $U $place),*);
    };
    ($implement:ident [$($done:tt)*] $T:ident $U:ident $place:tt $($rest:tt)*) => {
        $crate::base::tuples::for_each_tuple!($implement [$($done)*]);
        $crate::base::tuples::for_each_tuple!($implement [$($done)* $T $U $place] $($rest)*);
    };
}

pub(crate) use for_each_tuple;
