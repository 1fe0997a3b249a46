//! What a system uses, so that no two borrows of it alias: within it, or with another system.

use std::any::TypeId;

use crate::{
    base::name::Name,
    component::{Resource, ResourceKind, TypeKey, change::Exclusive, history::Keeps},
    query::{Aliased, Footprint, Overlap},
    world::inspection::Need,
};

/// What one parameter uses.
#[derive(Clone)]
pub(crate) enum Claim {
    Rows(Footprint),
    Resource {
        key: TypeKey,
        write: bool,
        /// Whether a rewind restores it.
        rewound: bool,
    },
    /// All values of this type, but only before the system's body.
    Index(TypeId),
    /// Only what it takes a `&mut World` to change, such as which entities exist.
    Structure,
    ReadWorld,
    WriteWorld,
}

impl Claim {
    pub fn resource<R: Resource>(write: bool) -> Self {
        let key = TypeKey::of::<R>();
        Self::Resource {
            key,
            write,
            rewound: matches!(R::KIND, ResourceKind::Extension(_)) || key.keeps != Keeps::Nothing,
        }
    }

    fn writes(&self) -> impl Iterator<Item = TypeKey> {
        let (rows, resource) = match self {
            Self::Rows(footprint) => (Some(footprint.writes()), None),
            Self::Resource { key, write, .. } => (None, write.then_some(*key)),
            Self::Index(_) | Self::Structure | Self::ReadWorld | Self::WriteWorld => (None, None),
        };
        rows.into_iter().flatten().chain(resource)
    }

    fn contact(&self, other: &Self) -> Contact {
        let written = || self.writes().chain(other.writes()).next();
        let cause = match (self, other) {
            (Self::WriteWorld, _) | (_, Self::WriteWorld) => Some(Cause::WriteWorld),
            (Self::ReadWorld, _) | (_, Self::ReadWorld) => written().map(Cause::ReadWorld),
            (Self::Rows(ours), Self::Rows(theirs)) => match ours.overlap(theirs) {
                Overlap::None => None,
                Overlap::Columns => return Contact::Columns,
                Overlap::Rows(key) => Some(Cause::Rows(key)),
            },
            (Self::Index(id), Self::Rows(rows)) | (Self::Rows(rows), Self::Index(id))
                if rows.writes().any(|key| key.id == *id) =>
            {
                return Contact::IndexThenWrite;
            }
            (Self::Resource { key: a, .. }, Self::Resource { key: b, .. }) if a.id == b.id => {
                written().map(Cause::Resource)
            }
            _ => None,
        };
        cause.map_or(Contact::None, Contact::Aliased)
    }
}

/// How two claims touch. Two systems may run at once only if it is `None`.
enum Contact {
    None,
    /// An `Index` and a writer of its type. Allowed within a system, as the `Index` reads first.
    IndexThenWrite,
    /// Different rows of one column. Allowed within a system, if both queries are told.
    Columns,
    Aliased(Cause),
}

enum Cause {
    Rows(TypeKey),
    Resource(TypeKey),
    ReadWorld(TypeKey),
    WriteWorld,
}

/// The message that says why the parameters of a system cannot be given out.
pub(crate) type Conflict = String;

impl Cause {
    fn explain(self, system: &'static str, params: [&'static str; 2]) -> Conflict {
        let (system, [first, second]) = (Name(system), params.map(Name));
        let why = match self {
            Self::Rows(TypeKey { name, .. }) => format!(
                "one writes `{name}`, and the other may use it on the same entity; keep them apart with `With` and `Without`, or put both in a `ParamSet`"
            ),
            Self::Resource(key) => format!(
                "one writes the resource `{}`, which the other uses; keep only one, or put both in a `ParamSet`", Name(key.name)
            ),
            Self::ReadWorld(key) => format!(
                "one writes `{}`, and `&World` reads everything; take narrower parameters, or put both in a `ParamSet`", Name(key.name)
            ),
            Self::WriteWorld => "a `DeferredWorld` or `&mut World` can stand only beside `Local` and `In`, and in no `ParamSet`; reach the rest through the world".into(),
        };
        format!("system `{system}` has conflicting parameters `{first}` and `{second}`: {why}")
    }
}

/// Collects the claims of a system's parameters.
#[derive(Default)]
pub struct Claims<'a> {
    entries: Vec<Entry<'a>>,
    /// The `ParamSet`s that the next claim is inside, each with the member that it is in.
    within: Vec<(usize, usize)>,
    sets: usize,
    queues: usize,
    aliased: Option<Aliased>,
    keeps_structure: bool,
    transients: Vec<TypeKey>,
}

/// The name under which a `DeferredWorld` claims the whole world.
pub(super) const DEFERRED_WORLD: &str = "DeferredWorld";

struct Entry<'a> {
    param: &'static str,
    claim: Claim,
    within: Vec<(usize, usize)>,
    /// A query's `Context::exclusive`.
    exclusive: Option<&'a mut Option<Exclusive>>,
}

impl Entry<'_> {
    /// Whether the two are in different members of a `ParamSet`, and so are never in use together.
    fn alternates_with(&self, other: &Self) -> bool {
        let mut levels = self.within.iter().zip(&other.within);
        levels.any(|(ours, theirs)| ours.0 == theirs.0 && ours.1 != theirs.1)
    }
}

impl<'a> Claims<'a> {
    pub(crate) fn add(&mut self, param: &'static str, claim: Claim) {
        self.push(param, claim, None);
    }

    /// Takes away `exclusive` if another query of the system shares columns with this one.
    pub(crate) fn add_query(
        &mut self,
        param: &'static str,
        rows: Footprint,
        exclusive: &'a mut Option<Exclusive>,
    ) {
        self.transients.extend(&rows.transients);
        self.push(param, Claim::Rows(rows), Some(exclusive));
    }

    /// Notes types that a parameter's answers depend on, so that a schedule can refuse the transient ones.
    pub(crate) fn depend_on(&mut self, types: &[TypeKey]) {
        (self.transients).extend(types.iter().filter(|key| key.transient));
    }

    /// Runs `declare`, and reports the claims that it adds under `name`, if there is one.
    pub(crate) fn declare_as(
        &mut self,
        name: Option<&'static str>,
        declare: impl FnOnce(&mut Self),
    ) {
        let first = self.entries.len();
        self.keeps_structure |= name == Some(DEFERRED_WORLD);
        declare(self);
        for entry in &mut self.entries[first..] {
            entry.param = name.unwrap_or(entry.param);
        }
    }

    pub(crate) fn refuse(&mut self, query: Aliased) {
        self.aliased.get_or_insert(query);
    }

    /// Returns the index of a new queue of commands.
    pub(crate) fn add_queue(&mut self, param: &'static str) -> usize {
        self.add(param, Claim::Structure);
        self.queues += 1;
        self.queues - 1
    }

    /// Declares parameters of which only one is in use at a time.
    pub(crate) fn add_alternatives<M>(
        &mut self,
        members: impl Iterator<Item = M>,
        declare: impl Fn(M, &mut Self),
    ) {
        self.sets += 1;
        let set = self.sets;
        for (index, member) in members.enumerate() {
            self.within.push((set, index));
            declare(member, self);
            self.within.pop();
        }
    }

    fn push(
        &mut self,
        param: &'static str,
        claim: Claim,
        exclusive: Option<&'a mut Option<Exclusive>>,
    ) {
        let within = self.within.clone();
        self.entries.push(Entry {
            param,
            claim,
            within,
            exclusive,
        });
    }

    /// Checks the claims against each other.
    pub(super) fn finish(mut self, system: &'static str) -> Result<Access, Conflict> {
        if let Some(aliased) = self.aliased {
            return Err(format!("in system `{}`, {aliased}", Name(system)));
        }
        let mut access = Access {
            queues: self.queues,
            keeps_structure: self.keeps_structure,
            transients: self.transients,
            ..Access::default()
        };
        let mut rest = &mut self.entries[..];
        while let Some((entry, later)) = rest.split_first_mut() {
            access.indexes |= matches!(entry.claim, Claim::Index(_));
            access.exclusive |= matches!(entry.claim, Claim::WriteWorld);
            access.whole_world |= matches!(entry.claim, Claim::ReadWorld | Claim::WriteWorld);
            if matches!(entry.claim, Claim::WriteWorld) && !entry.within.is_empty() {
                return Err(Cause::WriteWorld.explain(system, ["ParamSet", entry.param]));
            }
            for other in later.iter_mut() {
                if entry.alternates_with(other) {
                    continue;
                }
                match entry.claim.contact(&other.claim) {
                    Contact::None | Contact::IndexThenWrite => {}
                    Contact::Columns => {
                        let flags = entry.exclusive.iter_mut().chain(&mut other.exclusive);
                        flags.for_each(|exclusive| **exclusive = None);
                    }
                    Contact::Aliased(cause) => {
                        return Err(cause.explain(system, [entry.param, other.param]));
                    }
                }
            }
            rest = later;
        }
        access.claims = self.entries.into_iter().map(|entry| entry.claim).collect();
        Ok(access)
    }
}

/// All that a system uses.
#[derive(Clone, Default)]
pub(crate) struct Access {
    claims: Vec<Claim>,
    /// The transient types that its parameters depend on.
    transients: Vec<TypeKey>,
    /// How many `Commands` it has.
    pub queues: usize,
    /// Whether it has `&World` or `&mut World`, and so runs on its own.
    pub whole_world: bool,
    /// Whether it has `&mut World`.
    pub exclusive: bool,
    /// Whether it has that only as a `DeferredWorld`.
    pub keeps_structure: bool,
    /// Whether it has an `Index`.
    pub indexes: bool,
}

impl Access {
    /// Whether the two systems must not run at once.
    #[cfg(feature = "rayon")]
    pub fn excludes(&self, other: &Self) -> bool {
        self.claims.iter().any(|ours| {
            let mut contacts = other.claims.iter().map(|theirs| ours.contact(theirs));
            contacts.any(|contact| !matches!(contact, Contact::None))
        })
    }

    /// Shows each type whose values it uses, and whether it writes them. Two systems that do not
    /// have the whole world exclude each other only over a type that both use and one writes.
    #[cfg(feature = "rayon")]
    pub fn for_each_type(&self, visit: &mut dyn FnMut(TypeId, bool)) {
        for claim in &self.claims {
            match claim {
                Claim::Rows(rows) => rows.types().for_each(|(id, write)| visit(id, write)),
                Claim::Resource { key, write, .. } => visit(key.id, *write),
                Claim::Index(id) => visit(*id, false),
                Claim::Structure | Claim::ReadWorld | Claim::WriteWorld => {}
            }
        }
    }

    /// Whether it writes a component or a resource through a parameter other than `&mut World`.
    pub fn writes_any(&self) -> bool {
        self.claims.iter().flat_map(Claim::writes).next().is_some()
    }

    /// The types that its parameters can write, and that a rewind does not restore.
    pub fn writes_without_history(&self) -> impl Iterator<Item = TypeKey> {
        let rewound = |claim: &Claim| matches!(claim, Claim::Resource { rewound: true, .. });
        let claims = self.claims.iter().filter(move |claim| !rewound(claim));
        let written = claims.flat_map(Claim::writes);
        written.filter(|key| key.keeps == Keeps::Nothing)
    }

    /// Why a rewindable schedule refuses it, if it uses a transient type that is not `allowed`.
    pub fn transient_refusal(&self, allowed: &[TypeId]) -> Option<String> {
        let key = (self.transients.iter()).find(|key| !allowed.contains(&key.id))?;
        Some(format!(
            "can read `{}`, which is transient, so a replay could differ; move it to an ordinary schedule, or call `allow_without_history` with the type on the schedule",
            key.name
        ))
    }

    /// Shows each type whose stamps its queries need, and what for.
    pub fn for_each_stamp_use(&self, visit: &mut dyn FnMut(TypeId, Need)) {
        for claim in &self.claims {
            if let Claim::Rows(rows) = claim {
                rows.for_each_stamp_use(visit);
            }
        }
    }

    /// Adds the access of a system that runs before or after this one. Its `indexes` stay out, as it holds
    /// those only during its own run.
    pub fn merge(&mut self, other: &Self) {
        self.claims.extend_from_slice(&other.claims);
        self.transients.extend_from_slice(&other.transients);
        self.queues += other.queues;
        self.whole_world |= other.whole_world;
        self.exclusive |= other.exclusive;
    }
}
