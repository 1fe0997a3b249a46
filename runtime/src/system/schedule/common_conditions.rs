//! Ready-made conditions for `run_if`. The prelude has them all.

use super::{Condition, SystemCondition, flag::Flag};
use crate::{
    Component, Message, MessageReader, Query, QueryFilter, RemovedComponents, Res, Resource, With,
};

/// True when `condition` is false.
pub fn not<M>(condition: impl SystemCondition<M>) -> Condition {
    condition.into_condition().negated()
}

/// True the first time only. In simulated time it is rewound, and it is never true after
/// [`resume_simulation`](crate::World::resume_simulation).
pub fn run_once(done: Flag) -> bool {
    !done.replace(true)
}

/// True while the world has an `R`.
pub fn resource_exists<R: Resource>(resource: Option<Res<R>>) -> bool {
    resource.is_some()
}

/// True while the `R`, which must exist, equals `value`.
pub fn resource_equals<R: Resource + PartialEq>(value: R) -> impl FnMut(Res<R>) -> bool {
    move |resource| *resource == value
}

/// True while the world has an `R` that equals `value`.
pub fn resource_exists_and_equals<R: Resource + PartialEq>(
    value: R,
) -> impl FnMut(Option<Res<R>>) -> bool {
    move |resource| resource.as_deref() == Some(&value)
}

/// True if the world has gained its `R` since the last check.
pub fn resource_added<R: Resource>(resource: Option<Res<R>>) -> bool {
    resource.is_some_and(|resource| resource.is_added())
}

/// True if the `R`, which must exist, was added or written since the last check.
pub fn resource_changed<R: Resource>(resource: Res<R>) -> bool {
    resource.is_changed()
}

/// True if the world has an `R` that was added or written since the last check.
pub fn resource_exists_and_changed<R: Resource>(resource: Option<Res<R>>) -> bool {
    resource.is_some_and(resource_changed)
}

/// True if the world had an `R` at the last check, and has none now.
pub fn resource_removed<R: Resource>(resource: Option<Res<R>>, had: Flag<R>) -> bool {
    had.replace(resource.is_some()) && resource.is_none()
}

/// True if [`resource_exists_and_changed`] or [`resource_removed`] is.
pub fn resource_changed_or_removed<R: Resource>(resource: Option<Res<R>>, had: Flag<R>) -> bool {
    let had = had.replace(resource.is_some());
    resource.map_or(had, resource_changed)
}

/// True if an `M` was written since the last check. The system's own reader still gets it.
pub fn on_message<M: Message>(mut messages: MessageReader<M>) -> bool {
    let any = !messages.is_empty();
    messages.clear();
    any
}

/// True if an entity has lost its `T` since the last check.
pub fn any_component_removed<T: Component>(mut removed: RemovedComponents<T>) -> bool {
    let any = !removed.is_empty();
    removed.clear();
    any
}

/// True while some entity has a `T`.
pub fn any_with_component<T: Component>(entities: Query<(), With<T>>) -> bool {
    !entities.is_empty()
}

/// True if some entity passes the filter `F`.
pub fn any_match_filter<F: QueryFilter>(entities: Query<(), F>) -> bool {
    !entities.is_empty()
}
