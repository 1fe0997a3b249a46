//! One total order for `Ord` types and floats.
//!
//! Rust cannot implement a trait for both every `Ord` type and `f32`. So keys are compared as
//! `PartialOrd`, and only if that gives `None` is the type checked for being a float.

use std::{
    any::{TypeId, type_name},
    borrow::Borrow,
    cmp::Ordering,
};

use ref_cast::RefCast;

/// A key of an ordered index: a `Clone + Ord` type, `f32` or `f64`.
///
/// The two zeros of a float are one key. So are all NaNs, which come after every number.
/// `#[index(ordered)]` refuses any other type that is only `PartialOrd`, such as a tuple with a float.
/// An [`Indexer`](super::Indexer) or a generic field cannot, and the index panics if it meets two
/// such keys that have no order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of an ordered index",
    label = "this must be `Clone + Ord`, `f32` or `f64`",
    note = "derive `Clone, PartialEq, Eq, PartialOrd, Ord` for it; in a wrapper of a float, index the field"
)]
pub trait OrderedKey: Clone + PartialOrd + 'static {}

#[diagnostic::do_not_recommend]
impl<K: Clone + PartialOrd + 'static> OrderedKey for K {}

/// Holds for `Ord` types and floats alone, unlike [`OrderedKey`]. `Why` keeps its impls from
/// overlapping, and the compiler can infer it only for a concrete type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of an ordered index",
    label = "this must be `Clone + Ord`, `f32` or `f64`",
    note = "derive `Clone, PartialEq, Eq, PartialOrd, Ord` for it; in a wrapper of a float, index the field"
)]
pub trait TotalOrder<Why> {}

#[diagnostic::do_not_recommend]
impl<K: Ord> TotalOrder<()> for K {}
#[diagnostic::do_not_recommend]
impl TotalOrder<f32> for f32 {}
#[diagnostic::do_not_recommend]
impl TotalOrder<f64> for f64 {}

/// Compiles only if `K` is `Ord` or a float.
pub fn require_total_order<K: TotalOrder<Why>, Why>() {}

#[inline]
pub(super) fn compare<Q: PartialOrd + ?Sized + 'static>(a: &Q, b: &Q) -> Ordering {
    a.partial_cmp(b).unwrap_or_else(|| compare_with_nan(a, b))
}

/// All NaNs are equal and come last. Their bits, even the sign, differ between processors.
#[cold]
fn compare_with_nan<Q: PartialOrd + ?Sized + 'static>(a: &Q, b: &Q) -> Ordering {
    assert!(
        [TypeId::of::<f32>(), TypeId::of::<f64>()].contains(&TypeId::of::<Q>()),
        "two `{}` keys of an ordered index have no order; use a key that is `Ord`, `f32` or `f64`",
        type_name::<Q>()
    );
    let is_nan = |key: &Q| key.partial_cmp(key).is_none();
    is_nan(a).cmp(&is_nan(b))
}

/// A key as the `BTreeMap` stores it, ordered by [`compare`].
pub(super) struct Stored<K>(pub K);

/// A borrowed key to search a tree for.
#[derive(RefCast)]
#[repr(transparent)]
pub(super) struct Sought<Q: ?Sized>(Q);

impl<K: Borrow<Q>, Q: ?Sized> Borrow<Sought<Q>> for Stored<K> {
    #[inline]
    fn borrow(&self) -> &Sought<Q> {
        Sought::ref_cast(self.0.borrow())
    }
}

macro_rules! order_by_compare {
    ($wrapper:ident $(, $($unsized:tt)+)?) => {
        impl<K: PartialOrd + 'static $(+ $($unsized)+)?> Ord for $wrapper<K> {
            #[inline]
            fn cmp(&self, other: &Self) -> Ordering {
                compare(&self.0, &other.0)
            }
        }

        impl<K: PartialOrd + 'static $(+ $($unsized)+)?> PartialOrd for $wrapper<K> {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<K: PartialOrd + 'static $(+ $($unsized)+)?> PartialEq for $wrapper<K> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl<K: PartialOrd + 'static $(+ $($unsized)+)?> Eq for $wrapper<K> {}
    };
}

order_by_compare!(Stored);
order_by_compare!(Sought, ?Sized);
