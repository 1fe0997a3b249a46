//! The list that each system has of its *readers*: all that remembers how far it has read.

use std::{
    any::{Any, TypeId, type_name},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, Weak},
};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::World;
use crate::{
    base::{entity::Entity, name::Name, sync::AtomicU64, tick::Tick},
    storage::{Events, LogKey, Subscription, Topic, backlog::saving::AnyLog},
};

#[derive(Clone)]
pub(crate) enum Reader {
    LastRun(Weak<AtomicU64>),
    /// The memory of a ready-made condition, and what it is once that has seen everything.
    Flag(Weak<AtomicU64>, fn(&World) -> bool),
    Log(Weak<AtomicU64>, Log),
    Ledger(Weak<dyn AnyLedger>),
    /// Stands for one of which a save has nothing.
    Unknown,
}

#[derive(Clone, Copy)]
pub(crate) enum Log {
    Removals(LogKey),
    /// The id of a `Messages`, and how to find its log.
    Messages(TypeId, fn(&World) -> Option<&dyn AnyLog>),
}

impl Log {
    pub fn find(self, world: &World) -> Option<&dyn AnyLog> {
        match self {
            Self::Removals(key) => Some(world.storage.events().log(key)?),
            Self::Messages(_, find) => find(world),
        }
    }

    pub fn place_of(self, cursor: &Arc<AtomicU64>, world: &World) -> u64 {
        self.find(world).map_or(0, |log| log.place_of(cursor))
    }

    pub fn count_from(self, place: u64, world: &World) -> u64 {
        self.find(world).map_or(0, |log| log.count_from(place))
    }

    pub fn next_number(self, world: &World) -> u64 {
        self.find(world).map_or(0, AnyLog::next_number)
    }

    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Removals(ours), Self::Removals(theirs)) => ours == theirs,
            (Self::Messages(ours, _), Self::Messages(theirs, _)) => ours == theirs,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LedgerKind {
    /// Of a `QueryChanges`.
    Members,
    /// Of a `ValueChanges` of that type.
    Values(TypeId),
    /// Of `propagate`, which has one for each time.
    Bookmark { simulated: bool },
}

/// All that a save needs of a ledger, but for its entries.
pub(crate) struct LedgerProgress {
    pub kind: LedgerKind,
    /// The tick up to which it has all writes, or `None` before its first run.
    pub seen: Option<Tick>,
    /// The events that it could not work out later from its entries and the world.
    pub interests: Vec<(TypeId, Topic)>,
    /// The entity indexes that have had such an event, ascending.
    pub marked: Vec<u32>,
}

/// The state of a reader of net changes.
pub(crate) trait AnyLedger: Any + Send + Sync {
    /// `None` if a new reader in a resumed game would do as well.
    fn progress(&self, events: &Events) -> Option<LedgerProgress>;

    /// Shows its entities, each with its value if it keeps any.
    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any));

    /// Goes on from where the stand-in for a loaded ledger is.
    fn take_over(&self, _stand_in: &dyn AnyLedger, _events: &Events) {}
}

/// Tells a system, or a sequence of them, from others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signature {
    /// From the names of functions and parameters, so another build of a game has the same.
    pub names: u64,
    /// From their types, which also tell the closures of one function apart, but only within a build.
    pub types: u64,
}

impl Signature {
    /// This crate's modules are left out of it, so that saves outlive their moves.
    pub fn add_name(&mut self, name: &'static str) {
        self.names = xxh3_64_with_seed(Name(name).to_string().as_bytes(), self.names);
    }

    pub fn append(&mut self, other: Self) {
        self.names = xxh3_64_with_seed(&other.names.to_le_bytes(), self.names);
        self.types = xxh3_64_with_seed(&other.types.to_le_bytes(), self.types);
    }
}

#[derive(Clone, Default)]
pub(crate) struct ReaderList {
    pub signature: Signature,
    /// In the order of their making, which is the same for equal systems.
    pub readers: Vec<Reader>,
}

impl ReaderList {
    pub fn append(&mut self, other: &Self) {
        self.signature.append(other.signature);
        self.readers.extend_from_slice(&other.readers);
    }
}

/// Boxed, since every world has one, for the system that is being initialised.
#[derive(Default)]
pub(crate) struct Readers(Option<Box<Unsigned>>);

/// A list, and what its signature still lacks. Few systems are ever saved, so that is hashed on demand.
#[derive(Default)]
struct Unsigned {
    list: ReaderList,
    /// Such as the halves of a pipe. Their readers have moved to `list`.
    parts: Vec<Readers>,
    /// The names of the function and of its parameters, and its type.
    function: Option<([&'static str; 2], TypeId)>,
}

impl Readers {
    fn unsigned(&mut self) -> &mut Unsigned {
        self.0.get_or_insert_default()
    }

    pub fn all(&mut self) -> &mut Vec<Reader> {
        &mut self.unsigned().list.readers
    }

    pub fn append(&mut self, mut other: Self) {
        self.all().append(other.all());
        self.unsigned().parts.push(other);
    }

    /// Notes that they are those of the function `F`.
    pub fn belong_to<F: 'static, Params>(&mut self) {
        let names = [type_name::<F>(), type_name::<Params>()];
        self.unsigned().function = Some((names, TypeId::of::<F>()));
    }

    pub fn signed(&mut self) -> &ReaderList {
        let Unsigned {
            list,
            parts,
            function,
        } = self.unsigned();
        let signature = &mut list.signature;
        for mut part in parts.drain(..) {
            signature.append(part.signed().signature);
        }
        if let Some((names, id)) = function.take() {
            names.into_iter().for_each(|name| signature.add_name(name));
            signature.types = BuildHasherDefault::<DefaultHasher>::new().hash_one(id);
        }
        list
    }
}

/// Each adds a reader to the system that is being initialised.
impl World {
    pub(crate) fn list_reader(&mut self, reader: Reader) {
        self.ordinary_cursors.readers.all().push(reader);
    }

    pub(crate) fn list_last_run(&mut self, tick: &Arc<AtomicU64>) {
        self.list_reader(Reader::LastRun(Arc::downgrade(tick)));
    }

    pub(crate) fn list_flag(&mut self, flag: &Arc<AtomicU64>, caught_up: fn(&Self) -> bool) {
        self.list_reader(Reader::Flag(Arc::downgrade(flag), caught_up));
    }

    pub(crate) fn list_removals(&mut self, subscription: &Subscription) {
        let place = Arc::downgrade(subscription.cursor.place());
        self.list_reader(Reader::Log(place, Log::Removals(subscription.key)));
    }
}

#[cfg(test)]
mod tests {
    use super::{Readers, Signature};

    #[test]
    fn a_pipe_is_signed_by_its_halves_in_order_and_only_once() {
        let (mut first, mut second, mut pipe) = <(Readers, Readers, Readers)>::default();
        first.belong_to::<u8, u16>();
        second.belong_to::<u32, u64>();
        pipe.append(first);
        pipe.append(second);
        assert_eq!(pipe.unsigned().list.signature.names, 0);
        let mut expected = Signature::default();
        for names in [["u8", "u16"], ["u32", "u64"]] {
            let mut half = Signature::default();
            names.into_iter().for_each(|name| half.add_name(name));
            expected.append(half);
        }
        assert_eq!(pipe.signed().signature.names, expected.names);
        assert_eq!(pipe.signed().signature.names, expected.names);
    }

    /// Saves hold these hashes, so they must not change from one release to the next.
    #[test]
    fn a_signature_knows_the_games_paths_and_not_ours() {
        let hash = |name| {
            let mut signature = Signature::default();
            signature.add_name(name);
            signature.names
        };
        let expected = xxhash_rust::xxh3::xxh3_64(b"(Query<&game::Health>,)");
        assert_eq!(
            hash("(pagemark::a::Query<'_, '_, &game::Health>,)"),
            expected
        );
        assert_eq!(hash("(pagemark::b::c::Query<&game::Health>,)"), expected);
        assert_ne!(hash("(pagemark::a::Query<&other::Health>,)"), expected);
    }
}
