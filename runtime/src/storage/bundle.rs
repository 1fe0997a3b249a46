//! Groups of components that are spawned, inserted and removed together.

use std::{any::Any, marker::PhantomData};

use crate::{
    base::entity::Entity,
    component::Component,
    storage::{One, Parts},
};

/// A component, a tuple of up to 15 bundles, or a struct of bundles that derives this trait.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Speed(f32);
/// #[derive(Bundle)]
/// struct Soldier {
///     health: Health,
///     speed: Speed,
/// }
///
/// let mut world = World::new();
/// let soldier = world.spawn(Soldier { health: Health(10), speed: Speed(1.5) });
/// assert!(soldier.contains::<Speed>());
/// ```
///
/// Using a bundle that has one component type twice panics, and changes nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    label = "an entity cannot have this",
    note = "put `#[derive(Component)]` on a single value, or `#[derive(Bundle)]` on a struct of components",
    note = "a tuple has at most 15 members; for more, nest tuples",
    note = "a generic type that has the derive must also be `Send + Sync + 'static`, and `Clone` if it has `history`"
)]
pub trait Bundle: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    fn shape() -> impl Shape<Self>;
}

/// What bundles do to their entity once they are inserted. Each takes the `World`, which this layer
/// cannot name.
pub type Effects = Vec<Box<dyn FnOnce(&mut dyn Any, Entity) + Send>>;

/// Converts between a bundle and its parts. All user code of a bundle runs here, outside any edit
/// of the world, so a wrong `Bundle` cannot corrupt memory.
pub trait Shape<B> {
    /// The components of `B`.
    type Parts: Parts;

    /// Whether a `B` has effects.
    const HAS_EFFECTS: bool = false;

    /// Whether `join` may be called.
    const CAN_JOIN: bool = true;

    /// Takes a bundle apart, and drops its effects.
    fn split(&self, bundle: B) -> Self::Parts;

    /// Takes a bundle apart, and appends its effects.
    #[inline(always)]
    fn split_with_effects(&self, bundle: B, _: &mut Effects) -> Self::Parts {
        self.split(bundle)
    }

    /// Puts a bundle together.
    fn join(&self, parts: Self::Parts) -> B;
}

struct Single;

impl<T: Component> Shape<T> for Single {
    type Parts = One<T>;

    #[inline(always)]
    fn split(&self, component: T) -> One<T> {
        One(component)
    }

    #[inline(always)]
    fn join(&self, One(component): One<T>) -> T {
        component
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component> Bundle for T {
    #[inline(always)]
    fn shape() -> impl Shape<Self> {
        Single
    }
}

/// The shape of a `T` that converts to and from the bundle `B`.
#[inline(always)]
pub fn reshape<T, B: Bundle>(split: impl Fn(T) -> B, join: impl Fn(B) -> T) -> impl Shape<T> {
    Reshaped {
        inner: B::shape(),
        split,
        join,
        between: PhantomData,
    }
}

struct Reshaped<B, Inner, Split, Join> {
    inner: Inner,
    split: Split,
    join: Join,
    between: PhantomData<B>,
}

impl<T, B, Inner: Shape<B>, Split: Fn(T) -> B, Join: Fn(B) -> T> Shape<T>
    for Reshaped<B, Inner, Split, Join>
{
    type Parts = Inner::Parts;
    const HAS_EFFECTS: bool = Inner::HAS_EFFECTS;
    const CAN_JOIN: bool = Inner::CAN_JOIN;

    #[inline(always)]
    fn split_with_effects(&self, bundle: T, effects: &mut Effects) -> Self::Parts {
        self.inner.split_with_effects((self.split)(bundle), effects)
    }

    #[inline(always)]
    fn split(&self, bundle: T) -> Self::Parts {
        self.inner.split((self.split)(bundle))
    }

    #[inline(always)]
    fn join(&self, parts: Self::Parts) -> T {
        (self.join)(self.inner.join(parts))
    }
}

/// The shape of a `T` that converts to the bundle `B`, but not back. `split` adds effects only if
/// `EFFECTS`.
#[inline(always)]
pub fn reshape_one_way<T, B: Bundle, const EFFECTS: bool>(
    split: impl Fn(T, &mut Effects) -> B,
) -> impl Shape<T> {
    OneWay::<B, _, _, EFFECTS>(B::shape(), split, PhantomData)
}

struct OneWay<B, Inner, Split, const EFFECTS: bool>(Inner, Split, PhantomData<B>);

impl<T, B, Inner: Shape<B>, Split: Fn(T, &mut Effects) -> B, const EFFECTS: bool> Shape<T>
    for OneWay<B, Inner, Split, EFFECTS>
{
    type Parts = Inner::Parts;
    const HAS_EFFECTS: bool = EFFECTS || Inner::HAS_EFFECTS;
    const CAN_JOIN: bool = false;

    #[inline(always)]
    fn split(&self, bundle: T) -> Self::Parts {
        self.split_with_effects(bundle, &mut Effects::new())
    }

    #[inline(always)]
    fn split_with_effects(&self, bundle: T, effects: &mut Effects) -> Self::Parts {
        self.0.split_with_effects(self.1(bundle, effects), effects)
    }

    fn join(&self, _: Self::Parts) -> T {
        unreachable!("`take` checks `CAN_JOIN`")
    }
}

macro_rules! tuple_bundle {
    ($($B:ident $S:ident $place:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "for the empty tuple")]
        impl<$($B, $S: Shape<$B>),*> Shape<($($B,)*)> for ($($S,)*) {
            type Parts = ($($S::Parts,)*);
            const HAS_EFFECTS: bool = false $(|| $S::HAS_EFFECTS)*;
            const CAN_JOIN: bool = true $(&& $S::CAN_JOIN)*;

            #[inline(always)]
            fn split_with_effects(&self, bundle: ($($B,)*), effects: &mut Effects) -> Self::Parts {
                ($(self.$place.split_with_effects(bundle.$place, effects),)*)
            }

            #[inline(always)]
            fn split(&self, bundle: ($($B,)*)) -> Self::Parts {
                ($(self.$place.split(bundle.$place),)*)
            }

            #[inline(always)]
            fn join(&self, parts: Self::Parts) -> ($($B,)*) {
                ($(self.$place.join(parts.$place),)*)
            }
        }

        #[allow(clippy::unused_unit, reason = "for the empty tuple")]
        impl<$($B: Bundle),*> Bundle for ($($B,)*) {
            #[inline(always)]
            fn shape() -> impl Shape<Self> {
                ($($B::shape(),)*)
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_bundle);
