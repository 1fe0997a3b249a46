//! The checking mode: a repaired timeline against a run from the start.

use std::{
    any::{Any, TypeId},
    borrow::Cow,
    fmt::Debug,
};

use super::{
    Moment, Timeline, TimelineError, TimelineErrorKind,
    log::{Act, RunId},
    order::Order,
};
use crate::{Entity, History};

/// A value that an event left.
trait Sample: Any + Debug {
    fn matches(&self, other: &dyn Sample) -> bool;
}

impl<T: PartialEq + Debug + 'static> Sample for T {
    /// A NaN is not equal to itself, but prints the same.
    fn matches(&self, other: &dyn Sample) -> bool {
        let other = (other as &dyn Any).downcast_ref::<T>();
        other.is_some_and(|other| self == other || format!("{self:?}") == format!("{other:?}"))
    }
}

type Sampler = fn(Moment<'_>, Entity) -> Box<dyn Sample>;

/// A type whose values are compared.
pub(super) struct Checked {
    ty: TypeId,
    kind: u16,
    sample: Sampler,
}

/// All that can be told of one run.
struct Step {
    order: Order,
    event: Option<&'static str>,
    deeds: Vec<String>,
    values: Vec<(Entity, Box<dyn Sample>)>,
}

impl Step {
    fn difference(&self, fresh: &Self) -> Option<String> {
        if self.event != fresh.event {
            return Some(format!("it became a `{}`", fresh.event.unwrap_or_default()));
        }
        if self.deeds != fresh.deeds {
            let place = (self.deeds.iter().zip(&fresh.deeds)).take_while(|(a, b)| a == b);
            let place = place.count();
            let [was, is] = [self, fresh].map(|step| step.deeds.get(place).map_or("ended", |d| d));
            return Some(format!("where it {was}, that run {is}"));
        }
        let mut values = self.values.iter().zip(&fresh.values);
        let ((entity, was), (_, is)) = values.find(|((_, was), (_, is))| !was.matches(&**is))?;
        Some(format!(
            "it left {entity} with {was:?}, and that run {is:?}"
        ))
    }
}

impl Timeline {
    /// Turns on the checking mode, for tests, and has it compare the values of `T`. Call it for
    /// each type of interest.
    ///
    /// Each [`run_until`](Self::run_until) that repairs something then ends with a
    /// [`verify`](Self::verify).
    #[must_use]
    pub fn checking<T: History + PartialEq + Debug>(mut self) -> Self {
        let ty = TypeId::of::<T>();
        if self.checked.iter().all(|checked| checked.ty != ty) {
            self.checked.push(Checked {
                ty,
                kind: self.records.get_mut().cells.kind_of::<T>(),
                sample: |moment, entity| Box::new(moment.get::<T>(entity).map(Cow::into_owned)),
            });
        }
        self
    }

    /// Undoes all that is not forgotten, runs it again, and compares each event: whether it
    /// happens, what it touched and scheduled, and the values that it left of the types given to
    /// [`checking`](Self::checking). Late inserts and removals are repaired first.
    ///
    /// The world is then that of the new run, and all that the events wrote counts as changed.
    ///
    /// # Errors
    /// [`Diverged`](TimelineErrorKind::Diverged), naming the first event that differs. Also those
    /// of [`run_until`](Self::run_until).
    pub fn verify(&mut self) -> Result<(), TimelineError> {
        self.refuse_if_broken(self.reached.unwrap_or(0), None)?;
        let Some(reached) = self.reached else {
            return Ok(());
        };
        self.world.advance(1);
        self.apply_removals();
        self.run_pending(reached)?;
        let (repaired, floor) = (self.trace(), self.records.get_mut().floor);
        self.undo(|undo| undo.runs_from(floor));
        self.run_pending(reached)?;
        let fresh = self.trace();
        for place in 0..repaired.len().max(fresh.len()) {
            let (step, difference) = match (repaired.get(place), fresh.get(place)) {
                (Some(was), Some(is)) if was.order == is.order => (was, was.difference(is)),
                (Some(was), is) if is.is_none_or(|is| was.order < is.order) => {
                    (was, Some("it does not happen in that run".to_owned()))
                }
                _ => (
                    &fresh[place],
                    Some("it happens only in that run".to_owned()),
                ),
            };
            if let Some(difference) = difference {
                let kind = TimelineErrorKind::Diverged { difference };
                return Err(kind.at(step.order.time, step.event));
            }
        }
        Ok(())
    }

    fn trace(&self) -> Vec<Step> {
        let records = self.records.borrow();
        let mut runs: Vec<_> = records.standing_from(records.floor).collect();
        drop(records);
        runs.sort_unstable();
        let steps = runs.into_iter().map(|(order, run)| self.step(order, run));
        steps.collect()
    }

    fn step(&self, order: Order, run: RunId) -> Step {
        let records = self.records.borrow();
        let (mut deeds, mut wanted) = (Vec::new(), Vec::new());
        for touch in (records.log.touches_of(run)).map(|number| records.log.touch(number)) {
            let index = touch.subject;
            deeds.push(match touch.act {
                // A read that finds nothing can be on the component or on the entity.
                Act::Read => format!("read entity {index}"),
                Act::Edit => format!(
                    "edited {} of entity {index}",
                    records.cells[touch.kind].name
                ),
                Act::Spawn => format!("spawned entity {index}"),
                Act::Despawn => format!("despawned entity {index}"),
                Act::Schedule => match records.events.get(touch.child(&records.events)) {
                    Some(child) => format!("scheduled an event at {}", child.order.time),
                    None => "scheduled an event".to_owned(),
                },
                // A cancel leaves no node once its event is forgotten, so only its effect is compared.
                Act::Cancel | Act::SpareEntity | Act::SpareEvent => continue,
            });
            let written = self.checked.iter().filter(|checked| match touch.act {
                Act::Edit => checked.kind == touch.kind,
                act => act == Act::Spawn,
            });
            let entity = self.world.storage.directory().holder(index);
            wanted.extend(written.filter_map(|checked| Some((entity?, checked.sample))));
        }
        let event = records.events.name_of(records.log[run].event);
        drop(records);
        let after = Moment {
            timeline: self,
            from: order.next(),
        };
        let values = wanted.into_iter();
        Step {
            order,
            event,
            deeds,
            values: (values.map(|(entity, sample)| (entity, sample(after, entity)))).collect(),
        }
    }
}
