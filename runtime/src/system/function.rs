//! Which functions and closures are systems.

use std::{
    any::{TypeId, type_name},
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use super::{
    AdapterSystem, BoxedError, FunctionSystem, Never, ParamItem, PipeSystem, System, SystemParam,
};

/// The first parameter of a system that takes a value from [`World::run_system_with`](crate::World::run_system_with).
///
/// ```
/// # use pagemark::prelude::*;
/// fn double(In(number): In<u32>) -> u32 {
///     number * 2
/// }
///
/// let mut world = World::new();
/// let id = world.register_system(double);
/// assert_eq!(world.run_system_with(id, 21).unwrap(), 42);
/// ```
#[derive(Debug)]
pub struct In<T>(pub T);

impl<T> Deref for In<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for In<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// What a system takes from its caller: `()` or an [`In`].
pub trait SystemInput: sealed::Sealed + 'static {
    /// The value that the caller passes.
    type Inner;
}

pub(super) mod sealed {
    pub trait Sealed {}
    impl Sealed for () {}
    impl<T> Sealed for super::In<T> {}
}

impl SystemInput for () {
    type Inner = ();
}

impl<T: 'static> SystemInput for In<T> {
    type Inner = T;
}

/// A function or closure of up to 16 [`SystemParam`]s, after an optional [`In`].
///
/// It returns `O`, or a [`Result`](crate::Result) of `O`. `Marker` is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system",
    note = "each parameter must be a system parameter, such as `Query<&T>`, `Res<T>`, `Local<T>` or `Commands`, after an optional `In<T>`; a closure must give the type of each"
)]
pub trait IntoSystem<I: SystemInput, O, Marker>: Sized + 'static {
    /// The parameters of all its functions.
    #[doc(hidden)]
    type Params;

    #[doc(hidden)]
    fn erase(self) -> System<I, O>;

    /// Appends the functions that `before` and `after` can name it by.
    #[doc(hidden)]
    fn list_functions(functions: &mut Vec<TypeId>) {
        functions.push(TypeId::of::<Self>());
    }

    /// The same system with `()` for its `Marker`, so that a function can return it.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// fn every(period: u32) -> impl SystemCondition<()> {
    ///     IntoSystem::into_system(move |mut checks: Local<u32>| {
    ///         *checks += 1;
    ///         *checks % period == 0
    ///     })
    /// }
    /// # fn autosave() {}
    /// Schedule::default().add_systems(autosave.run_if(every(600)));
    /// ```
    fn into_system(self) -> FunctionSystem<Self, (I, O, Marker)> {
        FunctionSystem(self, PhantomData)
    }

    /// A system that runs this one, and then `next` with the output as its [`In`].
    ///
    /// The two may use the same data, and each sees the other's writes as changes. Their commands
    /// are applied after both. In a schedule, no other system runs at the same time as a pipe.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// fn parse() -> Result<u32> {
    ///     Ok("many".parse()?)
    /// }
    ///
    /// fn or_zero(In(parsed): In<Result<u32>>) -> u32 {
    ///     parsed.unwrap_or(0)
    /// }
    ///
    /// assert_eq!(World::new().run_system_cached(parse.pipe(or_zero)).unwrap(), 0);
    /// ```
    #[expect(clippy::type_complexity, reason = "it lists what was inferred")]
    fn pipe<B, T, M>(self, next: B) -> PipeSystem<(Self, B), (I, O, T, Marker, M)>
    where
        O: 'static,
        B: IntoSystem<In<O>, T, M>,
    {
        PipeSystem((self, next), PhantomData)
    }

    /// A system that runs this one, and returns what `convert` makes of the output.
    fn map<T, F>(self, convert: F) -> AdapterSystem<(Self, F), (I, O, T, Marker)>
    where
        F: FnMut(O) -> T + Send + 'static,
    {
        AdapterSystem((self, convert), PhantomData)
    }
}

#[diagnostic::do_not_recommend]
impl<F, O: 'static, Marker: 'static> IntoSystem<F::In, O, Marker> for F
where
    F: SystemFunction<Marker, Out: Outcome<O>>,
{
    type Params = F::Params;

    fn erase(self) -> System<F::In, O> {
        System::new(self)
    }
}

/// What a function may return to be a system with the output `O`.
pub trait Outcome<O> {
    fn into_result(self) -> Result<O, BoxedError>;
}

impl<O> Outcome<O> for O {
    #[inline]
    fn into_result(self) -> Result<O, BoxedError> {
        Ok(self)
    }
}

impl<O> Outcome<O> for Result<O, BoxedError> {
    #[inline]
    fn into_result(self) -> Self {
        self
    }
}

impl Outcome<()> for Never {
    fn into_result(self) -> Result<(), BoxedError> {
        self
    }
}

impl Outcome<bool> for Never {
    fn into_result(self) -> Result<bool, BoxedError> {
        self
    }
}

/// A function whose signature is `Marker`.
pub trait SystemFunction<Marker>: Send + 'static {
    type In: SystemInput;
    type Out;
    type Params: SystemParam;

    fn name() -> &'static str {
        type_name::<Self>()
    }

    fn call(
        &mut self,
        input: <Self::In as SystemInput>::Inner,
        params: ParamItem<'_, Self::Params>,
    ) -> Self::Out;
}

pub struct WithInput;

// The first `FnMut` bound lets the compiler infer the parameters, and the second allows the call.
// On `F` itself, they would not be met by an `impl FnMut(Res<R>)`.
macro_rules! system_function {
    ($($P:ident $_U:ident $index:tt),*) => {
        #[allow(unused_variables, reason = "for the empty tuple")]
        impl<F, Out, $($P: SystemParam),*> SystemFunction<fn($($P),*) -> Out> for F
        where
            F: Send + 'static,
            for<'f> &'f mut F: FnMut($($P),*) -> Out + FnMut($(ParamItem<'_, $P>),*) -> Out,
        {
            type In = ();
            type Out = Out;
            type Params = ($($P,)*);

            #[inline]
            fn call(&mut self, (): (), params: ParamItem<'_, Self::Params>) -> Out {
                fn call<Out, $($P),*>(mut function: impl FnMut($($P),*) -> Out, params: ($($P,)*)) -> Out {
                    function($(params.$index),*)
                }
                call::<Out, $(ParamItem<'_, $P>),*>(self, params)
            }
        }

        #[allow(unused_variables, reason = "for the empty tuple")]
        impl<F, T: 'static, Out, $($P: SystemParam),*>
            SystemFunction<(WithInput, fn(T, $($P),*) -> Out)> for F
        where
            F: Send + 'static,
            for<'f> &'f mut F:
                FnMut(In<T>, $($P),*) -> Out + FnMut(In<T>, $(ParamItem<'_, $P>),*) -> Out,
        {
            type In = In<T>;
            type Out = Out;
            type Params = ($($P,)*);

            #[inline]
            fn call(&mut self, input: T, params: ParamItem<'_, Self::Params>) -> Out {
                fn call<T, Out, $($P),*>(
                    mut function: impl FnMut(T, $($P),*) -> Out,
                    input: T,
                    params: ($($P,)*),
                ) -> Out {
                    function(input, $(params.$index),*)
                }
                call::<In<T>, Out, $(ParamItem<'_, $P>),*>(self, In(input), params)
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(system_function, up to 16);
