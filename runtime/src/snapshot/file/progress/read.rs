//! Reads what was unread, and makes a stand-in for each reader.

use std::{any::Any, sync::Arc};

use serde::de::{DeserializeOwned, IgnoredAny};

use super::{IDS_PER_LEDGER_PAGE, Moment, SavedGroup, SavedKind, SavedLedger, SavedReader};
use crate::{
    base::{
        entity::Entity,
        sync::{AtomicU64, Ordering::Relaxed},
        tick::{Stamp, Tick},
    },
    component::Component,
    derived::changes::{AnyValues, StandIn},
    snapshot::{
        LoadError, Schema,
        assemble::Assembly,
        catalog::{Catalog, SchemaEntry},
        file::{layout::Steps, stream::Input},
        format::Section,
        schema::{TypeTask, with_type},
    },
    storage::{LogKey, Subscription, Topic, backlog::Cursor},
    system::messages::{Message, Messages},
    world::{
        World,
        readers::{LedgerKind, LedgerProgress, Log, Reader, Signature},
        resuming::{Group, Loading, SEEN_BY_ALL},
    },
};

/// More than any world has readers, and far from where stamps run out.
const MOST_MOMENTS: Moment = 1 << 28;

/// A reader, and what keeps it alive.
type Made = (Reader, Box<dyn Any + Send + Sync>);

type Values = Result<Box<dyn AnyValues>, LoadError>;

struct Parser<'a> {
    catalog: &'a Catalog,
    world: &'a mut World,
    input: &'a mut Input,
    moments: Moments,
    /// The work on the type at an index in the schema, which is all that is generic.
    message_stand_in: fn(usize, MessageStandIn<'_>) -> (Reader, Cursor),
    old_values: fn(usize, OldValues<'_>) -> Values,
}

pub(in crate::snapshot::file) fn read<S: Schema>(
    catalog: &Catalog,
    assembly: &mut Assembly<'_>,
    input: &mut Input,
) -> Result<(), LoadError> {
    let mut loading = Loading::default();
    assembly.begin(Section::Messages)?;
    input.part = Section::Messages.title();
    while let Some((name, frames)) = input.value::<Option<(String, _)>>()? {
        let index = assembly.admit(&name)?;
        input.name = Some(name);
        match index {
            Some(index) => {
                let task = UnreadMessages(&mut assembly.world, input, frames);
                loading.log_ends.push(with_type::<S, _>(index, task)?);
            }
            None => input.batches::<IgnoredAny>(drop)?,
        }
        input.name = None;
    }
    input.part = "what the simulation had yet to read";
    let parser = Parser {
        catalog,
        world: &mut assembly.world,
        input,
        moments: Moments(0),
        message_stand_in: |index, task| with_type::<S, _>(index, task),
        old_values: |index, task| with_type::<S, _>(index, task),
    };
    parser.finish(loading)
}

fn misfit(what: &str) -> LoadError {
    LoadError::corrupt(format_args!("{what} does not fit the rest"))
}

/// How many moments a save has.
struct Moments(Moment);

impl Moments {
    fn tick(&self, moment: Moment) -> Result<Tick, LoadError> {
        ((moment <= self.0).then_some(moment.into())).ok_or_else(|| misfit("a moment"))
    }

    fn stamps(&self, [added, changed]: [Moment; 2]) -> Result<[Stamp; 2], LoadError> {
        let changed = changed.max(added);
        self.tick(changed)?;
        Ok([added, changed].map(|moments| SEEN_BY_ALL + moments))
    }
}

impl<'a> Parser<'a> {
    fn finish(mut self, mut loading: Loading) -> Result<(), LoadError> {
        // They keep the removals until the stand-ins do.
        let _holders = self.removals()?;
        let (moments, frame_start) = self.input.value::<(Moment, Option<Moment>)>()?;
        if moments > MOST_MOMENTS {
            return Err(misfit("the number of moments"));
        }
        self.moments = Moments(moments);
        self.world.advance(Tick::from(moments + SEEN_BY_ALL));
        loading.frame_start = frame_start.map(|it| self.moments.tick(it)).transpose()?;
        self.stamps()?;
        let mut groups = Vec::new();
        while let Some(saved) = self.input.value()? {
            groups.push(self.group(saved)?);
        }
        self.world.begin_loading(loading, groups);
        Ok(())
    }

    /// A name that the schema lacks is passed over. It has no values, or loading would have failed.
    fn index(&self, name: &str, section: Section) -> Option<usize> {
        self.catalog.find(name, section).ok().flatten()
    }

    fn component(&self, name: &str) -> Option<&'a SchemaEntry> {
        Some(&self.catalog.entries[self.index(name, Section::Columns)?])
    }

    fn removals(&mut self) -> Result<Vec<Subscription>, LoadError> {
        let mut holders = Vec::new();
        while let Some((name, count)) = self.input.value::<Option<(String, _)>>()? {
            let unread = self.input.ids(count)?;
            if let Some(entry) = self.component(&name) {
                let key = LogKey::losses(entry.kind, true);
                holders.push(self.world.storage.subscribe_behind(key, &unread));
            }
        }
        Ok(holders)
    }

    fn stamps(&mut self) -> Result<(), LoadError> {
        while let Some(name) = self.input.value::<Option<String>>()? {
            let (ty, mut steps) = (
                self.component(&name).and_then(|it| it.column),
                Steps::default(),
            );
            let mut next = self.input.items();
            while let Some((step, added, changed)) = next()? {
                let (owner, stamps) = (steps.follow(step)?, self.moments.stamps([added, changed])?);
                if ty.is_some_and(|ty| !self.world.storage.redate(&ty, owner, stamps)) {
                    return Err(misfit("the owner of a stamp"));
                }
            }
        }
        let mut next = self.input.items::<(String, _)>();
        while let Some((name, moments)) = next()? {
            if let Ok(Some(index)) = self.catalog.find(&name, Section::Resources) {
                let kind = self.catalog.entries[index].kind;
                let stamps = self.moments.stamps(moments)?;
                (self.world.storage).redate_resources(|_, ty| ty.kind() == kind, stamps);
            }
        }
        Ok(())
    }

    fn group(
        &mut self,
        SavedGroup {
            names,
            label,
            types,
        }: SavedGroup,
    ) -> Result<Group, LoadError> {
        let mut group = Group {
            label,
            ..Group::default()
        };
        group.list.signature = Signature { names, types };
        while let Some(saved) = self.input.value()? {
            let made = self.stand_in(saved)?;
            let (reader, holder) = made.unwrap_or_else(|| (Reader::Unknown, Box::new(())));
            group.list.readers.push(reader);
            group.stand_ins.push(holder);
        }
        Ok(group)
    }

    fn stand_in(&mut self, saved: SavedReader) -> Result<Option<Made>, LoadError> {
        let number = |value: u64| Arc::new(AtomicU64::new(value));
        Ok(Some(match saved {
            SavedReader::Unknown => return Ok(None),
            SavedReader::LastRun(moment) => {
                let tick = number(self.moments.tick(moment)?);
                (Reader::LastRun(Arc::downgrade(&tick)), Box::new(tick))
            }
            SavedReader::Flag(flag) => {
                let flag = number(flag.into());
                (
                    Reader::Flag(Arc::downgrade(&flag), |_| true),
                    Box::new(flag),
                )
            }
            SavedReader::Removals(name, unread) => {
                let Some(key) = self
                    .component(&name)
                    .map(|it| LogKey::losses(it.kind, true))
                else {
                    return Ok(None);
                };
                let subscription = self.world.storage.subscribe(key);
                let place = subscription.cursor.place();
                let end = Log::Removals(key).next_number(self.world);
                place.store(end.saturating_sub(unread), Relaxed);
                (
                    Reader::Log(Arc::downgrade(place), Log::Removals(key)),
                    Box::new(subscription.cursor),
                )
            }
            SavedReader::Messages(name, unread) => {
                let Some(index) = self.index(&name, Section::Messages) else {
                    return Ok(None);
                };
                let (reader, cursor) =
                    (self.message_stand_in)(index, MessageStandIn(self.world, unread));
                (reader, Box::new(cursor))
            }
            SavedReader::Ledger(saved) => {
                let Some(stand_in) = self.ledger(saved)?.map(Arc::new) else {
                    return Ok(None);
                };
                (
                    Reader::Ledger(Arc::downgrade(&stand_in) as _),
                    Box::new(stand_in),
                )
            }
        }))
    }

    /// The kind of a saved ledger, unless the schema has changed too much for it to go on.
    fn kind_of(&self, saved: &SavedLedger) -> Option<LedgerKind> {
        match saved.kind {
            SavedKind::Members => Some(LedgerKind::Members),
            SavedKind::Values(ref name) => Some(LedgerKind::Values(self.component(name)?.kind)),
            // What was inherited from a type that is gone or converted may be wrong now.
            SavedKind::Bookmark { simulated } => (saved.losses.iter())
                .all(|name| self.component(name).is_some_and(|it| !it.converts))
                .then_some(LedgerKind::Bookmark { simulated }),
        }
    }

    fn ledger(&mut self, saved: SavedLedger) -> Result<Option<StandIn>, LoadError> {
        let indexes = self.world.storage.directory().indexes();
        self.input.count_ids(indexes as u64 / IDS_PER_LEDGER_PAGE)?;
        let Some(kind) = self.kind_of(&saved) else {
            return self.input.batches::<IgnoredAny>(drop).map(|()| None);
        };
        if saved.marked.iter().any(|&index| index as usize >= indexes) {
            return Err(misfit("a mark of a ledger"));
        }
        let mut interests = Vec::new();
        for (names, topic) in [
            (&saved.losses, Topic::Losses),
            (&saved.inserts, Topic::Inserts),
        ] {
            for entry in names.iter().filter_map(|name| self.component(name)) {
                if !interests.contains(&(entry.kind, topic)) {
                    interests.push((entry.kind, topic));
                }
            }
        }
        let progress = LedgerProgress {
            kind,
            seen: saved.seen.map(|it| self.moments.tick(it)).transpose()?,
            interests,
            marked: saved.marked,
        };
        let has_run = progress.seen.is_some();
        // Before its first run, a ledger is empty.
        let indexes = if has_run { indexes } else { 0 };
        let stand_in = StandIn::new(self.world, progress);
        if let SavedKind::Values(name) = saved.kind {
            let index = self
                .index(&name, Section::Columns)
                .expect("`kind_of` has found it");
            self.input.name = Some(name);
            *stand_in.values() = Some((self.old_values)(index, OldValues(self.input, indexes))?);
            self.input.name = None;
        } else {
            let (mut next, mut steps) = (self.input.items(), Steps::default());
            while let Some(step) = next()? {
                stand_in.add_member(among(steps.follow(step)?, indexes)?);
            }
        }
        Ok(Some(stand_in))
    }
}

/// A ledger has room for every index up to its highest, so that must be one of the world's.
fn among(entity: Entity, indexes: usize) -> Result<Entity, LoadError> {
    ((entity.index() < indexes).then_some(entity)).ok_or(LoadError::IdOutOfRange { entity })
}

/// Reads the messages of one type, among which the last two frames begin at these places.
struct UnreadMessages<'a>(&'a mut World, &'a mut Input, [u64; 2]);

impl TypeTask for UnreadMessages<'_> {
    /// The id of the log, and its end.
    type Output = Result<(u64, u64), LoadError>;

    fn message<M: Message + DeserializeOwned>(self) -> Self::Output {
        let messages = self.0.get_resource_or_init::<Messages<M>>().into_inner();
        self.1.batches(|batch| _ = messages.write_batch(batch))?;
        (messages.set_frames(self.2)).ok_or_else(|| misfit("a frame of messages"))
    }
}

/// Makes one that has so many messages to read.
struct MessageStandIn<'a>(&'a mut World, u64);

impl TypeTask for MessageStandIn<'_> {
    type Output = (Reader, Cursor);

    fn message<M: Message>(self) -> Self::Output {
        Messages::<M>::stand_in(self.0, self.1)
    }
}

/// Reads the entries of the ledger of a `ValueChanges`, in a world of so many entity indexes.
struct OldValues<'a>(&'a mut Input, usize);

impl OldValues<'_> {
    fn read<T: Component, V: DeserializeOwned>(self, make: impl Fn(V) -> T) -> Values {
        let (mut next, mut values) = (self.0.items::<(Entity, V)>(), Vec::<(Entity, T)>::new());
        while let Some((entity, value)) = next()? {
            if values
                .last()
                .is_some_and(|last| last.0.index() >= entity.index())
            {
                return Err(LoadError::RepeatedId { entity });
            }
            values.push((among(entity, self.1)?, make(value)));
        }
        values.shrink_to_fit();
        Ok(Box::new(values))
    }
}

impl TypeTask for OldValues<'_> {
    type Output = Values;

    fn component<T: Component, V: DeserializeOwned>(
        self,
        _: impl Fn(&T) -> &V,
        make: impl Fn(V) -> T,
    ) -> Values {
        self.read(make)
    }

    fn component_from<Old: DeserializeOwned, T: Component + From<Old>>(self) -> Values {
        self.read::<T, Old>(T::from)
    }
}
