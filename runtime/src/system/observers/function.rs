//! Which functions are observers, and how one is lent its event.
#![expect(
    unsafe_code,
    reason = "lends a borrow as a system's input, which has no lifetime"
)]

use std::{
    any::{TypeId, type_name},
    marker::PhantomData,
    ptr::NonNull,
};

use super::{EventPattern, On, on::Delivery};
use crate::{
    system::{
        ParamItem, System, SystemFunction, SystemInput, SystemParam,
        function::{Outcome, sealed::Sealed},
        instance::RunOutcome,
    },
    world::World,
};

/// A `&mut dyn Any` whose type is told without a call.
pub(super) struct AnyEvent<'a> {
    /// Invariant: an exclusive borrow for `'a` of a value whose type is `ty`.
    value: NonNull<()>,
    ty: TypeId,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> AnyEvent<'a> {
    #[inline]
    pub fn new<E: 'static>(event: &'a mut E) -> Self {
        Self {
            value: NonNull::from(event).cast(),
            ty: TypeId::of::<E>(),
            borrow: PhantomData,
        }
    }

    #[inline]
    fn downcast<E: 'static>(&mut self) -> &mut E {
        assert!(
            self.ty == TypeId::of::<E>(),
            "an observer is listed under its event"
        );
        // SAFETY: the invariant, and the type is checked.
        unsafe { self.value.cast().as_mut() }
    }
}

/// Invariant: both are exclusive borrows that outlive this value. Only `react` makes one, and the
/// system hands it to `Observing::call` or drops it before it returns.
pub struct Lent(NonNull<AnyEvent<'static>>, NonNull<Delivery>);

impl Sealed for Lent {}

impl SystemInput for Lent {
    type Inner = Self;
}

pub(super) type Reaction = System<Lent, ()>;

impl Reaction {
    /// Runs the observer. Its commands stay queued.
    #[inline(always)]
    pub(super) fn react(
        &mut self,
        world: &mut World,
        event: &mut AnyEvent<'_>,
        delivery: &mut Delivery,
    ) -> RunOutcome {
        self.run_into(
            Lent(NonNull::from(event).cast(), delivery.into()),
            world,
            &mut None,
        )
    }
}

/// A function or closure of an [`On<E>`] and up to 16 [`SystemParam`]s, which returns `()` or a
/// [`Result`](crate::Result). `Marker` is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an observer",
    label = "not an observer",
    note = "the first parameter must be an `On<E>`, and the others system parameters; a closure must give the type of each"
)]
pub trait IntoObserverSystem<E: EventPattern, Marker>: Send + 'static {
    #[doc(hidden)]
    fn into_reaction(self) -> System<Lent, ()>;
}

#[diagnostic::do_not_recommend]
impl<F, E: EventPattern, Marker: 'static> IntoObserverSystem<E, Marker> for F
where
    F: ObserverFunction<E, Marker, Out: Outcome<()>>,
{
    fn into_reaction(self) -> Reaction {
        System::new::<_, (Lent, E, Marker)>(Observing(self))
    }
}

struct Observing<F>(F);

#[diagnostic::do_not_recommend]
impl<F: ObserverFunction<E, Marker>, E: EventPattern, Marker> SystemFunction<(Lent, E, Marker)>
    for Observing<F>
{
    type In = Lent;
    type Out = F::Out;
    type Params = F::Params;

    fn name() -> &'static str {
        type_name::<F>()
    }

    #[inline]
    fn call(&mut self, mut lent: Lent, params: ParamItem<'_, F::Params>) -> F::Out {
        // SAFETY: the invariant of `Lent`. The function takes any lifetime, so it cannot keep these.
        let (event, delivery) = unsafe { (lent.0.as_mut(), lent.1.as_mut()) };
        let event = event.downcast();
        self.0.observe(On { event, delivery }, params)
    }
}

/// A function whose signature, after the `On<E>`, is `Marker`.
pub trait ObserverFunction<E: EventPattern, Marker>: Send + 'static {
    type Out;
    type Params: SystemParam;

    fn observe(&mut self, on: On<'_, '_, E>, params: ParamItem<'_, Self::Params>) -> Self::Out;
}

// The bounds are as for `SystemFunction`.
macro_rules! observer_function {
    ($($P:ident $_U:ident $index:tt),*) => {
        #[allow(unused_variables, reason = "for the empty tuple")]
        impl<F, Pattern: EventPattern, Out, $($P: SystemParam),*>
            ObserverFunction<Pattern, fn($($P),*) -> Out> for F
        where
            F: Send + 'static,
            for<'f> &'f mut F: FnMut(On<'_, '_, Pattern>, $($P),*) -> Out
                + FnMut(On<'_, '_, Pattern>, $(ParamItem<'_, $P>),*) -> Out,
        {
            type Out = Out;
            type Params = ($($P,)*);

            #[inline]
            fn observe(&mut self, on: On<'_, '_, Pattern>, params: ParamItem<'_, Self::Params>) -> Out {
                fn call<T, Out, $($P),*>(
                    mut function: impl FnMut(T, $($P),*) -> Out,
                    on: T,
                    params: ($($P,)*),
                ) -> Out {
                    function(on, $(params.$index),*)
                }
                call::<On<'_, '_, Pattern>, Out, $(ParamItem<'_, $P>),*>(self, on, params)
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(observer_function, up to 16);
