//! Systems that decide whether others run.

use std::fmt;

use crate::{
    base::name::Name,
    system::{
        AdapterSystem, FunctionSystem, IntoSystem, PipeSystem, ReadOnlySystemParam, System,
        SystemFunction,
    },
};

/// What `run_if` takes: a system that only reads and returns `bool`, or a combination of such.
///
/// A condition has its own last run and its own readers. One that is skipped for a
/// [`Single`](crate::Single) counts as false.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Resource)] struct Paused;
/// # #[derive(Resource)] struct Score(u32);
/// # fn show_score() {}
/// let stale = resource_exists::<Score>.and_then(resource_changed::<Score>);
/// let mut schedule = Schedule::default();
/// schedule.add_systems(show_score.run_if(stale).run_if(not(resource_exists::<Paused>)));
/// # schedule.run(&mut World::new());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition",
    label = "not a condition",
    note = "a condition is a function that returns `bool`, and whose parameters only read: no `ResMut`, `&mut`, `Commands` or `MessageWriter`"
)]
pub trait SystemCondition<Marker>: Sized {
    /// The same thing as one type, such as for a function to return.
    fn into_condition(self) -> Condition;

    /// True if both are. `other` runs only if `self` is true, and keeps its changes for later.
    fn and_then<M>(self, other: impl SystemCondition<M>) -> Condition {
        self.into_condition().pair(Operator::AndThen, other)
    }

    /// True if either is. `other` runs only if `self` is false, and keeps its changes for later.
    fn or_else<M>(self, other: impl SystemCondition<M>) -> Condition {
        self.into_condition().pair(Operator::OrElse, other)
    }

    /// True if both are. Both always run.
    fn and_eager<M>(self, other: impl SystemCondition<M>) -> Condition {
        self.into_condition().pair(Operator::AndEager, other)
    }

    /// True if either is. Both always run, so changes to both in one frame count once.
    fn or_eager<M>(self, other: impl SystemCondition<M>) -> Condition {
        self.into_condition().pair(Operator::OrEager, other)
    }
}

#[diagnostic::do_not_recommend]
impl<F, Marker> SystemCondition<(Marker,)> for F
where
    F: SystemFunction<Marker, Params: ReadOnlySystemParam> + IntoSystem<(), bool, Marker>,
{
    fn into_condition(self) -> Condition {
        Condition(Box::new(Test::System(self.erase())))
    }
}

#[diagnostic::do_not_recommend]
impl SystemCondition<()> for Condition {
    fn into_condition(self) -> Self {
        self
    }
}

macro_rules! adapter_conditions {
    ($($Adapter:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S, Types> SystemCondition<()> for $Adapter<S, Types>
        where
            Self: IntoSystem<(), bool, (), Params: ReadOnlySystemParam>,
        {
            fn into_condition(self) -> Condition {
                Condition(Box::new(Test::System(self.erase())))
            }
        }
    )*};
}

adapter_conditions!(FunctionSystem, PipeSystem, AdapterSystem);

/// A combination of conditions.
#[must_use = "a condition does nothing until it is given to `run_if`"]
pub struct Condition(Box<Test>);

#[expect(clippy::large_enum_variant, reason = "it is always boxed")]
enum Test {
    System(System<(), bool>),
    Not(Condition),
    Pair([Condition; 2], Operator),
}

enum Operator {
    AndThen,
    OrElse,
    AndEager,
    OrEager,
}

impl Condition {
    fn pair<M>(self, operator: Operator, other: impl SystemCondition<M>) -> Self {
        Self(Box::new(Test::Pair(
            [self, other.into_condition()],
            operator,
        )))
    }

    pub(super) fn negated(self) -> Self {
        Self(Box::new(Test::Not(self)))
    }

    pub(super) fn systems(&mut self) -> Vec<&mut System<(), bool>> {
        let (mut systems, mut pending) = (Vec::new(), vec![self]);
        while let Some(condition) = pending.pop() {
            match &mut *condition.0 {
                Test::System(system) => systems.push(system),
                Test::Not(inner) => pending.push(inner),
                Test::Pair([first, second], _) => pending.extend([second, first]),
            }
        }
        systems
    }

    pub(super) fn holds(&mut self, run: &mut impl FnMut(&mut System<(), bool>) -> bool) -> bool {
        match &mut *self.0 {
            Test::System(system) => run(system),
            Test::Not(inner) => !inner.holds(run),
            Test::Pair([first, second], operator) => match operator {
                Operator::AndThen => first.holds(run) && second.holds(run),
                Operator::OrElse => first.holds(run) || second.holds(run),
                Operator::AndEager => first.holds(run) & second.holds(run),
                Operator::OrEager => first.holds(run) | second.holds(run),
            },
        }
    }
}

impl fmt::Debug for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Test::System(system) => Name(system.name()).fmt(f),
            Test::Not(inner) => write!(f, "not({inner:?})"),
            Test::Pair([first, second], operator) => {
                let method = match operator {
                    Operator::AndThen => "and_then",
                    Operator::OrElse => "or_else",
                    Operator::AndEager => "and_eager",
                    Operator::OrEager => "or_eager",
                };
                write!(f, "{first:?}.{method}({second:?})")
            }
        }
    }
}
