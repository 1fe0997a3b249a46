//! Systems that are made of others. Each holds only its functions, so it can be cloned if they
//! can, and cached by its type if they capture nothing.

use std::{
    any::{TypeId, type_name},
    fmt,
    marker::PhantomData,
};

use super::{In, IntoSystem, System, SystemInput};
use crate::base::name::Name;

/// Keeps the types that were inferred where a system was wrapped.
type Inferred<T> = PhantomData<fn() -> T>;

/// What [`IntoSystem::into_system`] returns.
#[must_use = "a system does nothing until it is run"]
pub struct FunctionSystem<S, Types>(pub(super) S, pub(super) Inferred<Types>);

impl<S, I, O: 'static, M: 'static> IntoSystem<I, O, ()> for FunctionSystem<S, (I, O, M)>
where
    I: SystemInput,
    S: IntoSystem<I, O, M>,
{
    type Params = S::Params;

    fn erase(self) -> System<I, O> {
        self.0.erase()
    }

    fn list_functions(functions: &mut Vec<TypeId>) {
        S::list_functions(functions);
    }
}

/// What [`IntoSystem::pipe`] returns.
#[must_use = "a system does nothing until it is run"]
pub struct PipeSystem<S, Types>(pub(super) S, pub(super) Inferred<Types>);

impl<A, B, I, T, O, MA, MB> IntoSystem<I, O, ()> for PipeSystem<(A, B), (I, T, O, MA, MB)>
where
    I: SystemInput,
    A: IntoSystem<I, T, MA>,
    B: IntoSystem<In<T>, O, MB>,
    T: 'static,
    O: 'static,
    MA: 'static,
    MB: 'static,
{
    type Params = (A::Params, B::Params);

    fn erase(self) -> System<I, O> {
        let (first, second) = self.0;
        System::piped(type_name::<(A, B)>(), first.erase(), second.erase())
    }

    fn list_functions(functions: &mut Vec<TypeId>) {
        A::list_functions(functions);
        B::list_functions(functions);
    }
}

/// What [`IntoSystem::map`] returns.
#[must_use = "a system does nothing until it is run"]
pub struct AdapterSystem<S, Types>(pub(super) S, pub(super) Inferred<Types>);

impl<S, F, I, T, O, M> IntoSystem<I, O, ()> for AdapterSystem<(S, F), (I, T, O, M)>
where
    I: SystemInput,
    S: IntoSystem<I, T, M>,
    F: FnMut(T) -> O + Send + 'static,
    T: 'static,
    O: 'static,
    M: 'static,
{
    type Params = S::Params;

    fn erase(self) -> System<I, O> {
        let (system, convert) = self.0;
        system.erase().mapped(convert)
    }

    fn list_functions(functions: &mut Vec<TypeId>) {
        S::list_functions(functions);
    }
}

macro_rules! common_traits {
    ($($Adapter:ident),*) => {$(
        impl<S: Clone, Types> Clone for $Adapter<S, Types> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<S, Types> fmt::Debug for $Adapter<S, Types> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>", stringify!($Adapter), Name::of::<S>())
            }
        }
    )*};
}

common_traits!(FunctionSystem, PipeSystem, AdapterSystem);
