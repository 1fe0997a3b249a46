//! The checking mode: a repaired timeline against a run from the start.

use std::{any::Any, borrow::Cow, fmt::Debug};

use super::{
    Moment, Timeline, TimelineError, TimelineErrorKind,
    log::{RunId, Touch},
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
    kind: u16,
    sample: Sampler,
}

/// What is compared of one run.
struct RunTrace {
    order: Order,
    event: Option<&'static str>,
    actions: Vec<String>,
    values: Vec<(Entity, Box<dyn Sample>)>,
}

impl RunTrace {
    fn difference(&self, fresh: &Self) -> Option<String> {
        if self.event != fresh.event {
            return Some(format!("it became a `{}`", fresh.event.unwrap_or_default()));
        }
        if self.actions != fresh.actions {
            let index = (self.actions.iter().zip(&fresh.actions)).take_while(|(a, b)| a == b);
            let index = index.count();
            let [was, is] =
                [self, fresh].map(|trace| trace.actions.get(index).map_or("ended", |d| d));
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
        let kind = self.records.get_mut().cells.kind_of::<T>();
        if self.checked.iter().all(|checked| checked.kind != kind) {
            self.checked.push(Checked {
                kind,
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
        self.store.world.advance(1);
        self.apply_removals();
        self.run_pending(reached)?;
        let (repaired, floor) = (self.trace(), self.records.get_mut().floor);
        self.undo(|undo| undo.runs_from(floor));
        self.run_pending(reached)?;
        let fresh = self.trace();
        for index in 0..repaired.len().max(fresh.len()) {
            let (trace, difference) = match (repaired.get(index), fresh.get(index)) {
                (Some(was), Some(is)) if was.order == is.order => (was, was.difference(is)),
                (Some(was), is) if is.is_none_or(|is| was.order < is.order) => {
                    (was, Some("it does not happen in that run".to_owned()))
                }
                _ => (
                    &fresh[index],
                    Some("it happens only in that run".to_owned()),
                ),
            };
            if let Some(difference) = difference {
                let kind = TimelineErrorKind::Diverged { difference };
                return Err(kind.at(trace.order.time, trace.event));
            }
        }
        Ok(())
    }

    fn trace(&self) -> Vec<RunTrace> {
        let records = self.records.borrow();
        let mut runs: Vec<_> = records.standing_from(records.floor).collect();
        drop(records);
        runs.sort_unstable();
        let traces = runs
            .into_iter()
            .map(|(order, run)| self.trace_run(order, run));
        traces.collect()
    }

    fn trace_run(&self, order: Order, run: RunId) -> RunTrace {
        let records = self.records.borrow();
        let (mut actions, mut wanted) = (Vec::new(), Vec::new());
        for touch in records.log.touches_of(run) {
            let touch = records.log.touches[touch];
            actions.push(match touch {
                // A read that finds nothing can be on the component or on the entity.
                Touch::Read(index, _) => format!("read entity {index}"),
                Touch::Edit(kind, index, _) => {
                    format!("edited {} of entity {index}", records.cells[kind].name)
                }
                Touch::Spawn(index) => format!("spawned entity {index}"),
                Touch::Despawn(index) => format!("despawned entity {index}"),
                Touch::Schedule(id) => match records.events.get(id) {
                    Some(child) => format!("scheduled an event at {}", child.time),
                    None => "scheduled an event".to_owned(),
                },
                // A cancel leaves no node once its event is forgotten, so only its effect is compared.
                Touch::Cancel(..) | Touch::SpareEntity(_) | Touch::SpareEvent(_) => continue,
            });
            wanted.extend(self.checked.iter().filter_map(|checked| {
                let index = match touch {
                    Touch::Edit(kind, index, _) if kind == checked.kind => index,
                    Touch::Spawn(index) => index,
                    _ => return None,
                };
                Some((
                    self.world().storage.directory().holder(index)?,
                    checked.sample,
                ))
            }));
        }
        let event = records.events.name_of(records.log.runs[run].event);
        drop(records);
        let after = Moment {
            timeline: self,
            from: order.next(),
        };
        let values = wanted.into_iter();
        RunTrace {
            order,
            event,
            actions,
            values: (values.map(|(entity, sample)| (entity, sample(after, entity)))).collect(),
        }
    }
}
