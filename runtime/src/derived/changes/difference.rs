//! Works out how a query differs from the members that a reader knows. It is compiled once.

use std::{mem, sync::Arc};

use super::{
    follower::{Follower, Interest, Ledger, Unread},
    members::{Members, NOBODY},
    rows,
};
use crate::{
    base::{entity::Entity, memory::look_ahead, sync::AtomicU64},
    component::{
        TypeKey,
        change::{Bits, WORD},
    },
    query::{Dependencies, OwnRows},
    storage::{EXISTENCE, Topic},
    world::{ClaimedTypes, TableWord, World, WorldCell},
};

/// An entity index, and the generation of its member.
type Member = (u32, u32);

impl Ledger for Members {
    type Entry = Member;

    fn exchange(&mut self, entries: &mut [Member]) {
        for (index, generation) in entries {
            *generation = self.replace(*index as usize, *generation);
        }
    }

    #[inline]
    fn knows(&self, entries: &[Member], entity: Entity) -> bool {
        let member = (entity.index() as u32, entity.generation());
        self.generation_at(entity.index()) == member.1 || entries.binary_search(&member).is_ok()
    }

    fn bytes(&self) -> usize {
        self.bytes()
    }

    fn shrink_to_fit(&mut self) {
        self.shrink_to_fit();
    }
}

/// What one run is told. Rows stay where they are until the run has ended.
#[derive(Default)]
pub(super) struct Report {
    pub left: Vec<Entity>,
    pub entered: Vec<TableWord>,
    pub updated: Vec<TableWord>,
}

pub(super) struct QueryReader {
    follower: Follower<Members>,
    pub report: Report,
    /// The types that an entity enters by gaining.
    #[cfg(feature = "save")]
    admitting: Vec<TypeKey>,
}

impl QueryReader {
    pub fn new(world: &mut World, dependencies: &Dependencies) -> Self {
        let follower = Follower::new(world, "QueryChanges", &interests(dependencies));
        #[cfg(feature = "save")]
        follower.list(world);
        Self {
            follower,
            report: Report::default(),
            #[cfg(feature = "save")]
            admitting: [&dependencies.required[..], &dependencies.tested].concat(),
        }
    }

    pub fn begin_run(
        &mut self,
        own: OwnRows<'_>,
        types: ClaimedTypes<'_>,
        receipt: &Arc<AtomicU64>,
    ) {
        let report = &mut self.report;
        drop(mem::take(report));
        (self.follower).begin_run(types, receipt, |members, unread| {
            let Some(since) = unread.since else {
                report.enter_all(members, own, types.cell());
                #[cfg(feature = "save")]
                if let Some(since) = unread.assumed {
                    report.keep_news(own, types, &self.admitting, since);
                }
                return Vec::new();
            };
            let replaced = report.follow_events(members, own, types.cell(), &unread);
            let add = |rows| rows::add(&mut report.updated, rows);
            types.for_each_newer((since, unread.simulated), |it| own.may_be_in(it), add);
            rows::sort(&mut report.entered);
            rows::sort(&mut report.updated);
            // A row that matches and has not entered was a member, so the ledger need not be asked.
            rows::subtract(&mut report.updated, &report.entered, |it| own.among(it));
            replaced
        });
    }
}

impl Report {
    fn enter_all(&mut self, members: &mut Members, own: OwnRows<'_>, world: WorldCell<'_>) {
        for (table, of) in (0..).zip(world.tables().all()) {
            if !own.may_be_in(table) {
                continue;
            }
            for (word, entities) in (0..).zip(of.entities().chunks(WORD)) {
                let mask = u64::MAX;
                let mask = own.among(TableWord { table, word, mask });
                for entity in Bits(mask).map(|bit| entities[bit]) {
                    members.replace(entity.index(), entity.generation());
                }
                (self.entered).extend((mask != 0).then_some(TableWord { table, word, mask }));
            }
        }
    }

    /// Cuts the report of a first run down to what stamps tell of the time after `since`.
    #[cfg(feature = "save")]
    fn keep_news(
        &mut self,
        own: OwnRows<'_>,
        types: ClaimedTypes<'_>,
        admitting: &[TypeKey],
        since: crate::base::tick::Stamp,
    ) {
        self.entered.retain_mut(|rows| {
            let entities =
                &types.cell().tables()[rows.table].entities()[rows.word as usize * WORD..];
            for bit in Bits(rows.mask) {
                rows.mask ^= u64::from(!types.has_gained(entities[bit], admitting, since)) << bit;
            }
            rows.mask != 0
        });
        let add = |rows| rows::add(&mut self.updated, rows);
        types.for_each_newer((since, true), |it| own.may_be_in(it), add);
        rows::sort(&mut self.updated);
        rows::subtract(&mut self.updated, &self.entered, |it| own.among(it));
    }

    /// Compares each index that has had an event with its member. Returns the members that it replaced.
    fn follow_events(
        &mut self,
        members: &mut Members,
        own: OwnRows<'_>,
        world: WorldCell<'_>,
        unread: &Unread<'_>,
    ) -> Vec<Member> {
        let (directory, mut replaced) = (world.directory(), Vec::new());
        for (at, marks) in unread.marks.iter().enumerate() {
            let load = |at: usize| {
                let first = unread.marks[at].indexes().take(1);
                first.for_each(|(index, _)| directory.prefetch(index));
            };
            look_ahead(at, unread.marks.len(), load, |_| {});
            for (index, is_altered) in marks.indexes() {
                let present = (directory.occupant(index))
                    .map(|(entity, at)| (entity.generation(), TableWord::from(at)))
                    .filter(|&(_, row)| own.among(row) != 0);
                let new = present.map_or(NOBODY, |(generation, _)| generation);
                let old = members.replace(index as usize, new);
                if old != new {
                    replaced.push((index, old));
                    (self.left).extend((old != NOBODY).then(|| Entity::new(index, old)));
                }
                match present {
                    Some((_, row)) if old != new => rows::add(&mut self.entered, row),
                    Some((_, row)) if is_altered => rows::add(&mut self.updated, row),
                    _ => {}
                }
            }
        }
        replaced
    }
}

/// The events that tell all that stamps do not.
fn interests(dependencies: &Dependencies) -> Vec<Interest> {
    let Dependencies {
        named,
        tested,
        required,
        ..
    } = dependencies;
    let mut all = Vec::<Interest>::new();
    let is_transient = |ty| (named.iter().chain(tested)).any(|key| key.id == ty && key.transient);
    let mut want = |ty, topic, alters| match (all.iter_mut())
        .find(|known| (known.ty, known.topic) == (ty, topic))
    {
        Some(known) => known.alters |= alters,
        None => all.push(Interest {
            ty,
            topic,
            alters,
            transient: is_transient(ty),
        }),
    };
    let is_required = |key: &TypeKey| required.iter().any(|it| it.id == key.id);
    for key in tested {
        want(key.id, Topic::Gains, false);
        want(key.id, Topic::Losses, false);
    }
    for key in named {
        if !is_required(key) {
            want(key.id, Topic::Losses, true);
        }
        if !key.tracked {
            want(key.id, Topic::Inserts, true);
        }
    }
    if required.is_empty() {
        want(EXISTENCE, Topic::Gains, false);
        want(EXISTENCE, Topic::Losses, false);
    }
    // A member that is spawned, or that a rewind brings back, may be another entity with the same id. A type
    // that the data requires is inserted anew then, so the entities without it need not be heard of.
    let witness = named.iter().find(|key| is_required(key));
    want(witness.map_or(EXISTENCE, |key| key.id), Topic::Spawns, true);
    all
}
