//! Random edits of transient components, laid over a run whose twin never gets them, and their model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use pagemark::all::*;
use pagemark_tests::ledger::Token;

#[derive(Component)]
#[component(transient)]
struct Slot {
    #[index]
    number: u8,
    _counted: Arc<()>,
}

#[derive(Component)]
#[component(transient, immutable, reclaim, on_remove = idle)]
struct Handle(#[expect(dead_code, reason = "its drop is counted")] Token);

/// A hook and its command send a despawn down other paths, which must give the same ids and order.
fn idle(mut world: DeferredWorld, _: HookContext) {
    world.commands().queue(|_: &mut World| {});
}

#[derive(Default)]
pub struct Overlay {
    slots: BTreeMap<Entity, u8>,
    handles: BTreeSet<Entity>,
    /// Each `Slot` has a share of it.
    counted: Arc<()>,
    /// Who has lost a `Slot` since the last check.
    losses: Vec<Entity>,
    /// It follows `QueryChanges`.
    mirror: BTreeMap<Entity, u8>,
    has_readers: bool,
    /// The entities at the last checkpoint, rewind or seek.
    settled: BTreeSet<Entity>,
    /// The edits during which history grew.
    grew_at: Vec<u32>,
}

type Heard = (Vec<Entity>, Vec<Entity>, Vec<(Entity, u8)>);

fn listen(
    mut removed: RemovedComponents<Slot>,
    changes: QueryChanges<&Slot, Allow<Disabled>>,
) -> Heard {
    let present = changes.entered().chain(changes.updated());
    (
        removed.read().collect(),
        changes.left().collect(),
        present.map(|(it, slot)| (it, slot.number)).collect(),
    )
}

impl Overlay {
    /// Follows one step of the run, and then edits a few of `targets`.
    pub fn step(&mut self, world: &mut World, targets: &[Entity], seed: u64) {
        self.lose_all_but(|entity| world.get_entity(entity).is_ok());
        let mut rng = Rng::with_seed(seed);
        // The first check starts the readers, which then sleep through most steps.
        if !std::mem::replace(&mut self.has_readers, true) || rng.u32(..4) == 0 {
            self.check(world);
        }
        for _ in 0..rng.usize(..3) {
            if let Some(&entity) = rng.choice(targets)
                && world.get_entity(entity).is_ok()
            {
                self.edit(world, entity, &mut rng);
            }
        }
    }

    pub fn follow_checkpoint(&mut self, world: &World) {
        self.settled = world.iter_entities().map(|it| it.id()).collect();
    }

    /// A newer entity has gone, even if a redo has given its id to another.
    pub fn follow_rewind_or_seek(&mut self, world: &World) {
        let settled = std::mem::take(&mut self.settled);
        self.lose_all_but(|entity| settled.contains(&entity));
        self.follow_checkpoint(world);
    }

    fn lose_all_but(&mut self, stays: impl Fn(Entity) -> bool) {
        let lost = self.slots.extract_if(.., |&entity, _| !stays(entity));
        self.losses.extend(lost.map(|(entity, _)| entity));
        self.handles.retain(|&entity| stays(entity));
    }

    fn edit(&mut self, world: &mut World, entity: Entity, rng: &mut Rng) {
        let (number, _counted) = (rng.u8(..3), Arc::clone(&self.counted));
        let (slot, recorded) = (Slot { number, _counted }, world.history_bytes());
        let choice = rng.u32(..9);
        match choice {
            0 => _ = world.entity_mut(entity).insert(slot),
            1 => world.insert_batch([(entity, slot)]),
            2 => {
                world.commands().entity(entity).insert(slot);
                world.flush();
            }
            3 => {
                let handle = Handle(Token::issue());
                world.entity_mut(entity).insert((slot, handle));
                self.handles.insert(entity);
            }
            4 => {
                if let Some(mut slot) = world.get_mut::<Slot>(entity) {
                    slot.number = number;
                }
                self.slots.entry(entity).and_modify(|it| *it = number);
            }
            5 => {
                let taken = world.entity_mut(entity).take::<Slot>();
                assert_eq!(taken.map(|it| it.number), self.slots.get(&entity).copied());
            }
            6 => _ = world.remove_batch::<Slot>([entity]),
            7 => {
                world.entity_mut(entity).remove::<(Slot, Handle)>();
                self.handles.remove(&entity);
            }
            _ => {
                let found = world.modify_component(entity, |_: &mut Handle| ());
                assert_eq!(found.unwrap().is_some(), self.handles.contains(&entity));
            }
        }
        match choice {
            0..=3 => _ = self.slots.insert(entity, number),
            5..=7 => (self.losses).extend(self.slots.remove(&entity).map(|_| entity)),
            _ => {}
        }
        // Once in 2,048 events, an edit makes sleeping readers file the earlier ones, which is recorded.
        (self.grew_at).extend((world.history_bytes() > recorded).then_some(choice));
        assert!(self.grew_at.len() < 2, "recorded: {:?}", self.grew_at);
    }

    fn check(&mut self, world: &mut World) {
        let mut slots = world.query_filtered::<(Entity, &Slot), Allow<Disabled>>();
        let slots = slots.iter(world).map(|(it, slot)| (it, slot.number));
        assert_eq!(BTreeMap::from_iter(slots), self.slots);
        let mut handles = world.query_filtered::<Entity, (With<Handle>, Allow<Disabled>)>();
        assert_eq!(BTreeSet::from_iter(handles.iter(world)), self.handles);
        assert_eq!(Arc::strong_count(&self.counted), 1 + self.slots.len());

        let (mut removed, left, present) = world.run_system_cached(listen).unwrap();
        removed.sort();
        self.losses.sort();
        assert_eq!(removed, std::mem::take(&mut self.losses));
        left.iter().for_each(|it| _ = self.mirror.remove(it));
        self.mirror.extend(present);
        assert_eq!(self.mirror, self.slots);

        let zeros = self.slots.iter().filter(|(_, number)| **number == 0);
        let look_up =
            |index: Index<Slot, Allow<Disabled>>| BTreeSet::from_iter(index.by_number().get(&0));
        let found = world.run_system_cached(look_up).unwrap();
        assert!(found.iter().eq(zeros.map(|(entity, _)| entity)));
    }
}
