//! Systems and conditions that write down all that they can see of change.

use crate::{
    support::{Notes, Ping},
    values::*,
};
use pagemark::prelude::*;
use std::any::type_name;

/// Who saw it, and what.
pub type Sighting = (String, Vec<u64>);

/// Shared access is enough to write in it, so that witnesses can run at once.
#[derive(Resource)]
pub struct Report {
    pub notes: Notes<Sighting>,
    /// Decides which of the rare witnesses run.
    pub dice: u64,
}

impl Report {
    fn note<T>(&self, what: &str, seen: impl IntoIterator<Item = u64>) {
        let who = format!("{what} {}", type_name::<T>());
        self.notes.push((who, seen.into_iter().collect()));
    }

    fn rolls(&self, die: usize) -> bool {
        (self.dice >> (die * 2)) & 3 == 0
    }
}

/// Skips a row that is neither added nor changed.
fn flags(entity: Entity, value: u8, added: bool, changed: bool) -> impl Iterator<Item = u64> {
    let row = [entity.to_bits(), value.into(), added.into(), changed.into()];
    (added || changed).then_some(row).into_iter().flatten()
}

type Either<T> = Or<(Added<T>, Changed<KeptPaged>)>;

fn filters<T: Value>(
    changed: Query<Entity, Changed<T>>,
    added: Query<Entity, Added<T>>,
    either: Query<Entity, Either<T>>,
    report: Res<Report>,
) {
    report.note::<T>("changed", changed.iter().map(Entity::to_bits));
    report.note::<T>("added", added.iter().map(Entity::to_bits));
    report.note::<T>("either", either.iter().map(Entity::to_bits));
    let looked_up = either.iter().map(|entity| changed.contains(entity).into());
    report.note::<T>("looked up", looked_up.chain([added.is_empty().into()]));
}

fn refs<T: Value>(rows: Query<(Entity, Ref<T>)>, report: Res<Report>) {
    let seen = rows
        .iter()
        .flat_map(|(entity, it)| flags(entity, it.get(), it.is_added(), it.is_changed()));
    report.note::<T>("refs", seen);
}

fn muts<T: Value>(mut rows: Query<(Entity, &mut T)>, report: Res<Report>) {
    let seen = rows
        .iter_mut()
        .flat_map(|(entity, it)| flags(entity, it.get(), it.is_added(), it.is_changed()));
    report.note::<T>("muts", seen);
}

fn removals<T: Value, Who: 'static>(mut removed: RemovedComponents<T>, report: Res<Report>) {
    // It leaves some unread.
    report.note::<(T, Who)>("removed", removed.read().take(3).map(Entity::to_bits));
}

fn whole_world<T: Value>(world: &World) {
    let mut changed = world.query_filtered::<(Entity, Ref<T>), Changed<T>>();
    let seen = changed
        .iter(world)
        .flat_map(|(entity, it)| flags(entity, it.get(), it.is_added(), true));
    world.resource::<Report>().note::<T>("world", seen);
}

fn any_added<T: Value>(
    added: Query<(), Added<T>>,
    removed: RemovedComponents<T>,
    report: Res<Report>,
) -> bool {
    report.note::<T>(
        "condition",
        [added.iter().count() as u64, removed.len() as u64],
    );
    !added.is_empty()
}

fn resources(kept: Res<KeptResource>, loose: Res<LooseResource>, report: Res<Report>) {
    let seen = [
        kept.is_added(),
        kept.is_changed(),
        loose.is_added(),
        loose.is_changed(),
    ];
    report.note::<KeptResource>(
        "resources",
        seen.map(u64::from).into_iter().chain([kept.0.into()]),
    );
}

fn messages<Who: 'static>(mut pings: MessageReader<Ping>, report: Res<Report>) {
    report.note::<Who>("unread", [pings.len() as u64]);
    report.note::<Who>("messages", pings.read().take(4).map(|ping| ping.0));
}

/// Each stored system first runs in a frame of its own.
fn stored(world: &mut World) {
    let [first, second, third] = [21, 22, 23].map(|die| world.resource::<Report>().rolls(die));
    if first {
        world.run_system_cached(removals::<Loose, World>).unwrap();
    }
    if second {
        world.run_system_cached(messages::<World>).unwrap();
    }
    if third {
        world.run_system_cached(refs::<KeptSparse>).unwrap();
    }
    whole_world::<KeptFields>(world);
}

/// A command is no system, so it measures change from the last `clear_trackers`.
fn commanding(mut commands: Commands) {
    commands.queue(|world: &mut World| whole_world::<KeptKey>(world));
}

fn rarely(die: usize) -> impl Fn(Res<Report>) -> bool {
    move |report| report.rolls(die)
}

pub fn add_witnesses(schedule: &mut Schedule) {
    for kind in 0..KINDS {
        with_kind!(kind, T => schedule.add_systems((
            filters::<T>,
            removals::<T, ()>.run_if(any_added::<T>),
            (refs::<T>, whole_world::<T>).run_if(rarely(kind)),
            muts::<T>.run_if(rarely(KINDS + kind)),
        )));
    }
    schedule.add_systems((
        resources,
        messages::<u8>,
        messages::<u16>.run_if(rarely(20)),
        stored,
        commanding,
    ));
}
