//! Writes what is unread. It moves no reader, since a game must go on the same whether or not it was saved.

use std::{any::TypeId, sync::Arc};

use serde::Serialize;

use super::{IDS_PER_LEDGER_PAGE, Moment, SavedGroup, SavedKind, SavedLedger, SavedReader};
use crate::{
    base::{
        entity::Entity,
        sync::Ordering::Relaxed,
        tick::{NEVER, Stamp, Tick},
        type_map::TypeMap,
    },
    component::{Component, change::Signal},
    snapshot::{
        SaveError, Schema,
        catalog::Catalog,
        file::{
            layout::Steps,
            stream::{IN_MEMORY, Output, Written},
        },
        format::Section,
        plan::SavePlan,
        schema::{SCHEMA_VARIES, TypeTask, with_type},
    },
    storage::{Column, LogKey, Topic, backlog::NOT_STARTED},
    system::messages::{Message, Messages},
    world::{
        World,
        readers::{AnyLedger, LedgerKind, LedgerProgress, Log, Reader},
        resuming::Group,
    },
};

/// Where a reader is. Types are given by their indexes in the schema.
enum Place {
    Unknown,
    LastRun(Tick),
    Flag(bool),
    /// With the number of its next entry.
    Log(usize, u64),
    Ledger(Arc<dyn AnyLedger>, LedgerProgress),
}

struct Writer<'a> {
    world: &'a World,
    catalog: &'a Catalog,
    /// The stamp of each moment, ascending.
    moments: Vec<Stamp>,
    /// For each log, by its type's kind, the place of the slowest reader.
    slowest: TypeMap<u64>,
}

pub(in crate::snapshot::file) fn write<S: Schema>(
    world: &World,
    catalog: &Catalog,
    plan: &SavePlan<'_>,
    output: &mut Output,
) -> Result<(), SaveError> {
    let (writer, groups, frame_start) = Writer::new(world, catalog)?;
    for (index, entry) in catalog.entries.iter().enumerate() {
        if entry.section == Section::Messages {
            let task = UnreadMessages(&writer, index, output);
            with_type::<S, _>(index, task).map_err(|error| entry.unwritable(&error))?;
        }
    }
    output.value(&()).expect(IN_MEMORY);
    writer.removals(output).expect(IN_MEMORY);
    writer.stamps(plan, frame_start, output).expect(IN_MEMORY);
    let layout = &plan.layout;
    let live: usize = layout.tables.iter().map(|it| it.entities.len()).sum();
    let indexes = live + layout.free.len() + layout.retired.len();
    writer.groups(&groups, indexes, output, &|index, ledger, output| {
        with_type::<S, _>(index, OldValues(ledger, output))
    })
}

type Placed = (Arc<Group>, Vec<Place>);

impl<'a> Writer<'a> {
    fn new(
        world: &'a World,
        catalog: &'a Catalog,
    ) -> Result<(Self, Vec<Placed>, Option<Tick>), SaveError> {
        let resources = world.storage.resources();
        let lent = (resources.lent.iter()).map(|it| resources.columns[it.index as usize].id());
        if (lent.filter_map(|id| catalog.index_of(id)))
            .any(|index| catalog.entries[index].section == Section::Messages)
        {
            return Err(SaveError::Busy);
        }
        let mut this = Self {
            world,
            catalog,
            moments: Vec::new(),
            slowest: TypeMap::default(),
        };
        let (mut groups, frame_start) = world.groups();
        groups.retain(|group| !is_undone(group));
        // The order in which they started does not matter, except among equals.
        groups.sort_by_key(|group| group.list.signature.names);
        let frame_start = (groups.iter().any(|group| group.has_systems())).then_some(frame_start);
        this.moments
            .extend(frame_start.map(|tick| world.stamp_of(tick)));
        let placed = Vec::from_iter(groups.into_iter().map(|group| {
            let places = group.list.readers.iter().map(|reader| this.survey(reader));
            let places = Vec::from_iter(places.map(|place| place.unwrap_or(Place::Unknown)));
            (group, places)
        }));
        this.moments.retain(|&stamp| stamp != NEVER);
        this.moments.sort_unstable();
        this.moments.dedup();
        Ok((this, placed, frame_start))
    }

    /// Finds where `reader` is, and notes what must be saved for it.
    fn survey(&mut self, reader: &Reader) -> Option<Place> {
        let (world, started) = (self.world, |number: &u64| *number != NOT_STARTED);
        Some(match reader {
            Reader::Unknown => return None,
            Reader::LastRun(tick) => {
                let tick = Some(tick.upgrade()?.load(Relaxed)).filter(started)?;
                self.moments.push(world.stamp_of(tick));
                Place::LastRun(tick)
            }
            Reader::Flag(flag, _) => {
                Place::Flag(Some(flag.upgrade()?.load(Relaxed)).filter(started)? == 1)
            }
            Reader::Log(cursor, log) => {
                let kind = match *log {
                    Log::Removals(key) => key.simulated.then_some(key.ty)?,
                    Log::Messages(kind, _) => kind,
                };
                let index = self.catalog.index_of(kind)?;
                let place = Some(log.place_of(&cursor.upgrade()?, world)).filter(started)?;
                let slowest = self.slowest.entry(kind).or_insert(place);
                *slowest = place.min(*slowest);
                Place::Log(index, place)
            }
            Reader::Ledger(ledger) => {
                let ledger = ledger.upgrade()?;
                let mut progress = ledger
                    .progress(world.storage.events())
                    .filter(|it| self.can_save(it))?;
                // A mark can outlast a rewind that takes its index back, and loading would refuse it.
                let indexes = world.storage.directory().indexes();
                progress.marked.retain(|&index| (index as usize) < indexes);
                self.moments
                    .extend(progress.seen.map(|tick| world.stamp_of(tick)));
                Place::Ledger(ledger, progress)
            }
        })
    }

    fn can_save(&self, progress: &LedgerProgress) -> bool {
        match progress.kind {
            LedgerKind::Members => true,
            LedgerKind::Values(ty) => self.catalog.index_of(ty).is_some(),
            // `propagate` must start afresh if its inputs will differ, or if it has yet to follow a
            // rewind, of which a save has no trace.
            LedgerKind::Bookmark { simulated } => {
                let seen = self.world.stamp_of(progress.seen.unwrap_or(0));
                (simulated || self.world.storage.undo().last_rewind <= seen)
                    && !(progress.interests.iter()).any(|&(ty, _)| self.catalog.skips(ty))
            }
        }
    }

    fn moment_of(&self, tick: Tick) -> Moment {
        let stamp = self.world.stamp_of(tick);
        self.moments.partition_point(|&it| it <= stamp) as Moment
    }

    /// What a reader at `place` has yet to read of the losses of `ty`.
    fn losses(&self, ty: TypeId, place: u64) -> impl ExactSizeIterator<Item = Entity> {
        let log = self.world.storage.events().log(LogKey::losses(ty, true));
        (log.map_or_else(Default::default, |log| log.entries_from(place))).copied()
    }

    fn removals(&self, output: &mut Output) -> Written {
        for entry in self.catalog.entries.iter().filter(|it| !it.converts) {
            let unread =
                (self.slowest.get(&entry.kind)).map(|&place| self.losses(entry.kind, place));
            if let Some(unread) = unread.filter(|it| it.len() != 0) {
                output.value(&(&entry.name, unread.len()))?;
                output.ids(unread)?;
            }
        }
        output.value(&())
    }

    /// Whether any row of `column` may be newer than a moment.
    fn has_news(&self, column: &Column) -> bool {
        let latest = column.summary(Signal::Changed).latest();
        column.len() != 0
            && column.ty().key().tracked
            && self.moments.first().is_some_and(|&it| latest > it)
    }

    /// How many moments came before the row was added, and before it was written, unless none did.
    #[inline]
    fn date(&self, column: &Column, row: usize, owner: Entity) -> Option<[Moment; 2]> {
        let stamps = self.world.simulated_stamps(column, row, owner);
        Some(stamps.map(|stamp| self.moments.partition_point(|&it| it < stamp) as Moment))
            .filter(|&it| it != [0; 2])
    }

    fn stamps(
        &self,
        plan: &SavePlan<'_>,
        frame_start: Option<Tick>,
        output: &mut Output,
    ) -> Written {
        output.value(&(
            self.moments.len(),
            frame_start.map(|tick| self.moment_of(tick)),
        ))?;
        let (storage, entries) = (&self.world.storage, self.catalog.entries.iter());
        let used = entries.zip(&plan.used).filter(|it| *it.1).map(|it| it.0);
        for entry in used
            .clone()
            .filter(|it| it.section.namespace() == Section::Columns)
        {
            let tables = plan.tables.iter().map(|&table| &storage.tables()[table]);
            let in_tables = (tables.filter_map(|it| Some((it.column(entry.kind)?, it.entities()))))
                .filter(|(column, _)| self.has_news(column))
                .flat_map(|(column, owners)| {
                    owners
                        .iter()
                        .enumerate()
                        .map(move |(row, &it)| (column, row, it))
                });
            let set = (storage.sparse().find(entry.kind)).filter(|set| self.has_news(set.column()));
            let in_set = (set.into_iter())
                .flat_map(|set| set.by_entity().map(|(it, row)| (set.column(), row, it)));
            let mut steps = Steps::default();
            let mut rows = (in_tables.chain(in_set))
                .filter_map(|(column, row, owner)| {
                    let [added, changed] = self.date(column, row, owner)?;
                    Some((steps.step_to(owner), added, changed))
                })
                .peekable();
            if rows.peek().is_some() {
                output.value(&entry.name)?;
                output.list(rows)?;
            }
        }
        output.value(&())?;
        output.list(used.filter_map(|entry| {
            let mut columns = storage.resources().columns.iter();
            let column = columns.find(|it| it.ty().kind() == entry.kind)?;
            Some((&entry.name, self.date(column, 0, Entity::PLACEHOLDER)?))
        }))
    }

    fn name(&self, index: usize) -> String {
        self.catalog.entries[index].name.to_string()
    }

    fn name_of(&self, ty: TypeId) -> Option<String> {
        Some(self.name(self.catalog.index_of(ty)?))
    }

    fn describe(&self, reader: &Reader, place: &Place) -> SavedReader {
        match (place, reader) {
            (&Place::LastRun(tick), _) => SavedReader::LastRun(self.moment_of(tick)),
            (&Place::Flag(flag), _) => SavedReader::Flag(flag),
            (&Place::Log(index, place), Reader::Log(_, log)) => {
                let (name, unread) = (self.name(index), log.count_from(place, self.world));
                match log {
                    Log::Removals(_) => SavedReader::Removals(name, unread),
                    Log::Messages(..) => SavedReader::Messages(name, unread),
                }
            }
            (Place::Ledger(_, progress), _) => {
                let [losses, inserts] = [Topic::Losses, Topic::Inserts].map(|topic| {
                    let interests = progress.interests.iter().filter(|it| it.1 == topic);
                    interests.filter_map(|it| self.name_of(it.0)).collect()
                });
                SavedReader::Ledger(SavedLedger {
                    kind: match progress.kind {
                        LedgerKind::Members => SavedKind::Members,
                        LedgerKind::Values(ty) => SavedKind::Values(self.name_of(ty).expect(NAMED)),
                        LedgerKind::Bookmark { simulated } => SavedKind::Bookmark { simulated },
                    },
                    seen: progress.seen.map(|tick| self.moment_of(tick)),
                    losses,
                    inserts,
                    marked: progress.marked.clone(),
                })
            }
            _ => SavedReader::Unknown,
        }
    }

    fn groups(
        &self,
        groups: &[Placed],
        indexes: usize,
        output: &mut Output,
        old_values: &dyn Fn(usize, &dyn AnyLedger, &mut Output) -> Written,
    ) -> Result<(), SaveError> {
        for equals in groups.chunk_by(|a, b| a.0.list.signature.names == b.0.list.signature.names) {
            for (group, places) in equals {
                let signature = group.list.signature;
                let saved = SavedGroup {
                    names: signature.names,
                    label: group.label,
                    types: if equals.len() > 1 { signature.types } else { 0 },
                };
                output.value(&saved).expect(IN_MEMORY);
                for (reader, place) in group.list.readers.iter().zip(places) {
                    output
                        .value(&self.describe(reader, place))
                        .expect(IN_MEMORY);
                    let Place::Ledger(ledger, progress) = place else {
                        continue;
                    };
                    output.count_ids(indexes as u64 / IDS_PER_LEDGER_PAGE);
                    if let LedgerKind::Values(ty) = progress.kind {
                        let index = self.catalog.index_of(ty).expect(NAMED);
                        let written = old_values(index, &**ledger, output);
                        written.map_err(|error| self.catalog.entries[index].unwritable(&error))?;
                    } else {
                        let mut steps = Steps::default();
                        ledger.for_each(&mut |it, _| {
                            output.item(&steps.step_to(it)).expect(IN_MEMORY)
                        });
                        output.end_list().expect(IN_MEMORY);
                    }
                }
                output.value(&()).expect(IN_MEMORY);
            }
        }
        output.value(&()).expect(IN_MEMORY);
        Ok(())
    }
}

const NAMED: &str = "`can_save` has found the type in the schema";

/// Whether a rewind has gone back to before the group's first run.
fn is_undone(group: &Group) -> bool {
    let last_runs = group.list.readers.iter().filter_map(|reader| match reader {
        Reader::LastRun(tick) => Some(tick.upgrade()?.load(Relaxed)),
        _ => None,
    });
    last_runs.min() == Some(NOT_STARTED)
}

/// Writes those of the type at an index in the schema.
struct UnreadMessages<'a>(&'a Writer<'a>, usize, &'a mut Output);

impl TypeTask for UnreadMessages<'_> {
    type Output = Written;

    fn message<M: Message + Serialize>(self) -> Written {
        let Self(writer, index, output) = self;
        let slowest = writer.slowest.get(&TypeId::of::<Messages<M>>()).copied();
        let messages = writer.world.get_resource::<Messages<M>>();
        match messages.map(|it| it.unread(slowest)) {
            Some((unread, frames)) if unread.len() != 0 => {
                output.value(&(writer.name(index), frames))?;
                output.list(unread)
            }
            _ => Ok(()),
        }
    }
}

/// Writes the entries of the ledger of a `ValueChanges`.
struct OldValues<'a>(&'a dyn AnyLedger, &'a mut Output);

impl TypeTask for OldValues<'_> {
    type Output = Written;

    fn component<T: Component, V: Serialize>(
        self,
        view: impl Fn(&T) -> &V,
        _: impl Fn(V) -> T,
    ) -> Written {
        let (Self(ledger, output), mut written) = (self, Ok(()));
        ledger.for_each(&mut |entity, value| {
            if written.is_ok() {
                written = output.item(&(entity, view(value.downcast_ref().expect(SCHEMA_VARIES))));
            }
        });
        written.and_then(|()| output.end_list())
    }
}
