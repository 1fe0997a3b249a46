//! What users say about systems and sets before they add them.

use std::{any::TypeId, fmt, marker::PhantomData};

use super::{Condition, IntoSystemSet, SystemCondition, SystemSet, set::SetKey};
use crate::system::{IntoSystem, System};

/// Marks the [`ScheduleConfigs`] that [`add_systems`](crate::Schedule::add_systems) takes.
#[derive(Debug)]
#[non_exhaustive]
pub enum ScheduleSystem {}

/// Marks the [`ScheduleConfigs`] that [`configure_sets`](crate::Schedule::configure_sets) takes.
#[derive(Debug)]
#[non_exhaustive]
pub enum ScheduleSet {}

/// Systems or sets, with their order and conditions.
#[must_use = "this does nothing until it is given to a schedule"]
pub struct ScheduleConfigs<Kind>(pub(super) Config, PhantomData<Kind>);

pub(super) struct Config {
    pub subject: Subject,
    pub relations: Vec<(Relation, SetKey)>,
    pub conditions: Vec<Condition>,
}

pub(super) enum Subject {
    /// With the functions that it is made of.
    System(Box<System<(), ()>>, Vec<TypeId>),
    Set(SetKey),
    Tuple {
        members: Members,
        chained: bool,
    },
}

pub(super) struct Members(pub Vec<Config>);

/// Takes nested tuples apart in a loop, as recursion could overflow the stack.
impl Drop for Members {
    fn drop(&mut self) {
        while let Some(member) = self.0.pop() {
            if let Subject::Tuple { mut members, .. } = member.subject {
                self.0.append(&mut members.0);
            }
        }
    }
}

pub(super) enum Relation {
    In,
    Before,
    After,
}

impl<Kind> ScheduleConfigs<Kind> {
    fn new(subject: Subject) -> Self {
        let config = Config {
            subject,
            relations: Vec::new(),
            conditions: Vec::new(),
        };
        Self(config, PhantomData)
    }

    fn related(mut self, relation: Relation, set: SetKey) -> Self {
        self.0.relations.push((relation, set));
        self
    }
}

impl<Kind> fmt::Debug for ScheduleConfigs<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Reads as the expression that made it.
impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Subject::System(system, _) => f.write_str(system.name())?,
            Subject::Set(set) => f.write_str(&set.name)?,
            Subject::Tuple { members, chained } => {
                let members: Vec<_> = members
                    .0
                    .iter()
                    .map(|member| format!("{member:?}"))
                    .collect();
                let chain = if *chained { ".chain()" } else { "" };
                write!(f, "({}){chain}", members.join(", "))?;
            }
        }
        for (relation, set) in &self.relations {
            let method = match relation {
                Relation::In => "in_set",
                Relation::Before => "before",
                Relation::After => "after",
            };
            write!(f, ".{method}({})", set.name)?;
        }
        let mut conditions = self.conditions.iter();
        conditions.try_for_each(|condition| write!(f, ".run_if({condition:?})"))
    }
}

/// A system, a [`SystemSet`], or a tuple of up to 20 of either kind. `Marker` is always inferred.
#[diagnostic::on_unimplemented(
    message = "a schedule cannot take `{Self}` here",
    label = "not a system, a set, or a tuple of them",
    note = "each parameter of a system must be a system parameter, such as `Query<&T>`, `Res<T>`, `Local<T>` or `Commands`, and a closure must give the type of each",
    note = "a system in a schedule takes no `In`, and returns `()` or the prelude's `Result`",
    note = "`add_systems` takes systems, and `configure_sets` takes values that derive `SystemSet`"
)]
pub trait IntoScheduleConfigs<Kind, Marker>: Sized {
    /// The same thing as one type, such as for a function to return.
    fn into_configs(self) -> ScheduleConfigs<Kind>;

    /// Puts these in `set`, whose order and conditions then hold for them.
    fn in_set(self, set: impl SystemSet) -> ScheduleConfigs<Kind> {
        self.into_configs().related(Relation::In, set.into_key())
    }

    /// Runs these, and applies their commands, before `other`. It does not add `other`.
    fn before<M>(self, other: impl IntoSystemSet<M>) -> ScheduleConfigs<Kind> {
        self.into_configs()
            .related(Relation::Before, other.into_key())
    }

    /// Runs these after `other` has run and its commands are applied. It does not add `other`.
    fn after<M>(self, other: impl IntoSystemSet<M>) -> ScheduleConfigs<Kind> {
        self.into_configs()
            .related(Relation::After, other.into_key())
    }

    /// Puts each member of a tuple [`after`](Self::after) the one before it.
    fn chain(self) -> ScheduleConfigs<Kind> {
        let mut configs = self.into_configs();
        if let Subject::Tuple { chained, .. } = &mut configs.0.subject {
            *chained = true;
        }
        configs
    }

    /// Skips these unless `condition` is true.
    ///
    /// It is checked once in each run of the schedule, just before the first of these, even if
    /// another condition is false.
    fn run_if<M>(self, condition: impl SystemCondition<M>) -> ScheduleConfigs<Kind> {
        let mut configs = self.into_configs();
        configs.0.conditions.push(condition.into_condition());
        configs
    }

    /// Gives each of these its own clone of `condition`, which is checked just before it. So an
    /// earlier member can change the answer for a later one.
    fn distributive_run_if<M>(
        self,
        condition: impl SystemCondition<M> + Clone,
    ) -> ScheduleConfigs<Kind> {
        let mut configs = self.into_configs();
        let mut pending = vec![&mut configs.0];
        while let Some(Config {
            subject,
            conditions,
            ..
        }) = pending.pop()
        {
            match subject {
                Subject::Tuple { members, .. } => pending.extend(&mut members.0),
                Subject::System(..) | Subject::Set(_) => {
                    conditions.push(condition.clone().into_condition())
                }
            }
        }
        configs
    }
}

#[diagnostic::do_not_recommend]
impl<Kind> IntoScheduleConfigs<Kind, ()> for ScheduleConfigs<Kind> {
    fn into_configs(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<F: IntoSystem<(), (), Marker>, Marker> IntoScheduleConfigs<ScheduleSystem, (Marker,)> for F {
    fn into_configs(self) -> ScheduleConfigs<ScheduleSystem> {
        let mut functions = Vec::new();
        F::list_functions(&mut functions);
        ScheduleConfigs::new(Subject::System(Box::new(self.erase()), functions))
    }
}

#[diagnostic::do_not_recommend]
impl<S: SystemSet> IntoScheduleConfigs<ScheduleSet, ()> for S {
    fn into_configs(self) -> ScheduleConfigs<ScheduleSet> {
        ScheduleConfigs::new(Subject::Set(self.into_key()))
    }
}

pub struct Tuple<Markers>(Markers);

macro_rules! tuple_configs {
    () => {};
    ($($C:ident $M:ident $index:tt),+) => {
        #[diagnostic::do_not_recommend]
        impl<Kind, $($M, $C: IntoScheduleConfigs<Kind, $M>),*>
            IntoScheduleConfigs<Kind, Tuple<($($M,)*)>> for ($($C,)*)
        {
            fn into_configs(self) -> ScheduleConfigs<Kind> {
                let members = Members(vec![$(self.$index.into_configs().0),*]);
                ScheduleConfigs::new(Subject::Tuple { members, chained: false })
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_configs, up to 20);
