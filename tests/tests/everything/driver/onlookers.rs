//! Systems that list what changed, and the plain model of what they must list.

use super::{
    followers::Follower,
    store::{Store, now},
};
use crate::{support::Notes, values::*};
use pagemark::prelude::*;

/// A kind, and its changed, added and removed rows, each ascending.
pub type Altered = (usize, [Vec<Entity>; 3]);

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Onlookers;

pub fn add_onlookers(schedule: &mut Schedule, notes: &Notes<Altered>) {
    for kind in 0..KINDS {
        let notes = notes.share();
        with_kind!(kind, T => schedule.add_systems((
            move |changed: Query<Entity, Changed<T>>,
                  added: Query<Entity, Added<T>>,
                  mut removed: RemovedComponents<T>| {
                let mut seen: [Vec<_>; 3] =
                    [changed.iter().collect(), added.iter().collect(), removed.read().collect()];
                seen.iter_mut().for_each(|entities| entities.sort());
                notes.push((kind, seen));
            }
        ).in_set(Onlookers)));
    }
}

/// How far the onlookers of one schedule have read.
#[derive(Clone, Default)]
pub struct Reader {
    rows: u64,
    /// `None` until they are initialised.
    removals: Option<u64>,
    pub follower: Follower,
}

impl Reader {
    pub fn initialize(&mut self) {
        self.removals.get_or_insert_with(now);
    }

    pub fn read(&mut self, store: &Store, simulated: bool) -> Vec<Altered> {
        let removals = match simulated {
            true => &store.removals,
            false => &store.shown_removals,
        };
        let unread = &removals[removals.partition_point(|it| Some(it.0) < self.removals)..];
        let of_kind = |kind: usize| {
            let [changed, added] = [0, 1].map(|which| {
                let rows = (store.rows[kind].iter()).filter(|(it, _)| store.is_enabled(**it));
                let newer = rows.filter(|(_, row)| row.moments(simulated)[which] > self.rows);
                newer.map(|(entity, _)| *entity).collect()
            });
            let mut removed =
                Vec::from_iter(unread.iter().filter(|it| it.1 == kind).map(|it| it.2));
            removed.sort();
            (kind, [changed, added, removed])
        };
        let altered = (0..KINDS).map(of_kind).collect();
        (self.rows, self.removals) = (now(), Some(now()));
        altered
    }
}
