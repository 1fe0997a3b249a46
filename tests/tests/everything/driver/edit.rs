//! What a program can do to a world, and the three ways of doing it.

use super::society::Deed;
use crate::values::*;
use pagemark::all::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
pub struct Walker;

#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Lurker;

#[derive(Component, Serialize, Deserialize)]
#[component(change = "none")]
pub struct Ghost;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(history, change = "indexed")]
pub struct Wizard;

/// The number of actor components.
pub const ROLES: usize = 4;

/// The number of `Wizard`.
pub const WIZARD: usize = 3;

/// One entity in `stride`, or about that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub stride: u64,
    pub phase: u64,
}

impl Share {
    pub fn has(self, entity: Entity) -> bool {
        (entity.to_bits() + self.phase).is_multiple_of(self.stride)
    }
}

/// How a sweep gets its `Mut`s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Loop,
    Parallel {
        batch: usize,
    },
    OneByOne,
    Listed,
    /// It marks whole runs, so the share must be everyone.
    Slices,
}

/// A value in place, unless its entity is disabled. A resource belongs to the placeholder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Write {
    One(Entity, usize, u8),
    Sweep(usize, u8, Share, Route),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    Write(Write),
    /// It holds the placeholder until it is done, and then the new entity.
    Spawn(Entity),
    Insert(Entity, usize, u8),
    Remove(Entity, usize),
    Despawn(Entity),
    /// Inserts one actor component, if any, and removes the others.
    Cast(Entity, Option<usize>),
    Deed(Entity, Deed),
}

impl Write {
    fn kind(self) -> usize {
        let (Self::One(_, kind, _) | Self::Sweep(kind, ..)) = self;
        kind
    }

    fn through<T: Value>(self, query: &mut Pen<T>) {
        match self {
            Self::One(entity, _, value) => {
                if let Ok((_, row)) = query.get_mut(entity) {
                    T::write(row, value);
                }
            }
            Self::Sweep(_, value, share, route) => sweep(query, value, share, route),
        }
    }
}

fn sweep<T: Value>(query: &mut Pen<T>, value: u8, share: Share, route: Route) {
    let visit = |(entity, row): (Entity, Mut<T>)| {
        if share.has(entity) {
            T::write(row, value);
        }
    };
    let chosen = |query: &Pen<T>| {
        let holders = query.iter().map(|(entity, _)| entity);
        Vec::from_iter(holders.filter(|&entity| share.has(entity)))
    };
    match route {
        Route::Loop => query.iter_mut().for_each(visit),
        Route::Parallel { batch } => query.par_iter_mut().batch_size(batch).for_each(visit),
        Route::Slices => (query.slices_mut()).for_each(|(_, mut run)| run.fill(T::new(value))),
        Route::OneByOne => {
            for entity in chosen(query).into_iter().rev() {
                visit(query.get_mut(entity).unwrap());
            }
        }
        Route::Listed => {
            let chosen = chosen(query);
            let mut rows = query.iter_many_mut(chosen).unwrapped();
            while let Some(row) = rows.fetch_next() {
                visit(row);
            }
        }
    }
}

type Pen<'w, 's, T> = Query<'w, 's, (Entity, &'static mut T)>;

/// Writes in place, as a system does.
#[derive(SystemParam)]
pub struct Pens<'w, 's> {
    kept: Pen<'w, 's, Kept>,
    kept_paged: Pen<'w, 's, KeptPaged>,
    kept_sparse: Pen<'w, 's, KeptSparse>,
    kept_key: Pen<'w, 's, KeptKey>,
    kept_fields: Pen<'w, 's, KeptFields>,
    kept_owner: Pen<'w, 's, KeptOwner>,
    loose: Pen<'w, 's, Loose>,
    loose_key: Pen<'w, 's, LooseKey>,
    loose_sparse: Pen<'w, 's, LooseSparse>,
    loose_owner: Pen<'w, 's, LooseOwner>,
    kept_resource: ResMut<'w, KeptResource>,
    loose_resource: ResMut<'w, LooseResource>,
}

impl Pens<'_, '_> {
    pub fn write(&mut self, write: Write) {
        let (Write::One(_, _, value) | Write::Sweep(_, value, ..)) = write;
        match write.kind() {
            0 => write.through(&mut self.kept),
            1 => write.through(&mut self.kept_paged),
            2 => write.through(&mut self.kept_sparse),
            3 => write.through(&mut self.kept_key),
            4 => write.through(&mut self.kept_fields),
            5 => write.through(&mut self.kept_owner),
            6 => write.through(&mut self.loose),
            7 => write.through(&mut self.loose_key),
            8 => write.through(&mut self.loose_sparse),
            9 => write.through(&mut self.loose_owner),
            KEPT_RESOURCE => self.kept_resource.0 = value,
            _ => self.loose_resource.0 = value,
        }
    }
}

/// The edits that read the same on `EntityWorldMut` and on `EntityCommands`.
macro_rules! edit_entity {
    ($edit:expr, $owner:ident.$find:ident, $insert:ident) => {
        match $edit {
            Edit::Insert(entity, kind, value) => {
                $owner.$find(entity).map(|mut it| with_kind!(kind, T => _ = it.$insert(T::new(value))))
            }
            Edit::Remove(entity, kind) => {
                $owner.$find(entity).map(|mut it| with_kind!(kind, T => _ = it.remove::<T>()))
            }
            #[allow(unused_mut, reason = "only one of the two consumes itself")]
            Edit::Despawn(entity) => $owner.$find(entity).map(|mut it| _ = it.despawn()),
            Edit::Cast(entity, role) => $owner.$find(entity).map(|mut it| match role {
                Some(0) => _ = it.remove::<(Lurker, Ghost, Wizard)>().$insert(Walker),
                Some(1) => _ = it.remove::<(Walker, Ghost, Wizard)>().$insert(Lurker),
                Some(2) => _ = it.remove::<(Walker, Lurker, Wizard)>().$insert(Ghost),
                Some(_) => _ = it.remove::<(Walker, Lurker, Ghost)>().$insert(Wizard),
                None => _ = it.remove::<(Walker, Lurker, Ghost, Wizard)>(),
            }),
            Edit::Write(_) | Edit::Spawn(_) | Edit::Deed(..) => unreachable!("these differ"),
        }
    };
}

impl Edit {
    pub fn apply(mut self, world: &mut World) -> Self {
        match self {
            Self::Spawn(_) => self = Self::Spawn(world.spawn(Loose::new(0)).id()),
            Self::Deed(entity, deed) => self = Self::Deed(entity, deed.apply(entity, world)),
            Self::Write(Write::One(entity, ..)) if world.get::<Disabled>(entity).is_some() => {}
            Self::Write(Write::One(_, KEPT_RESOURCE, 0)) => world.insert_resource(KeptResource(0)),
            Self::Write(Write::One(_, KEPT_RESOURCE, value)) => {
                world.resource_scope(|_, mut resource: Mut<KeptResource>| resource.0 = value);
            }
            Self::Write(Write::One(entity, kind @ ..KINDS, value)) => with_kind!(kind, T => {
                world.get_mut::<T>(entity).into_iter().for_each(|row| T::write(row, value));
            }),
            Self::Write(write) => {
                let system = |In(write): In<Write>, mut pens: Pens| pens.write(write);
                world.run_system_cached_with(system, write).unwrap();
            }
            _ => _ = edit_entity!(self, world.get_entity_mut, insert),
        }
        self
    }

    pub fn queue(mut self, commands: &mut Commands) -> Self {
        match self {
            Self::Spawn(_) => self = Self::Spawn(commands.spawn(Loose::new(0)).id()),
            Self::Deed(entity, deed) => self = Self::Deed(entity, deed.queue(entity, commands)),
            Self::Write(_) => commands.queue(move |world: &mut World| _ = self.apply(world)),
            _ => _ = edit_entity!(self, commands.get_entity, try_insert),
        }
        self
    }
}
