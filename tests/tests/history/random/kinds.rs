//! The calls that name one type, behind function pointers so that a run can pick types at random.

use std::any::{TypeId, type_name};
use std::sync::LazyLock;

use pagemark::prelude::*;

use crate::subjects::*;

/// Stands for the entity of a resource.
pub const WORLD: Entity = Entity::PLACEHOLDER;

pub type Rows = Vec<(Entity, Value)>;
pub type Changes = Vec<(Entity, Option<Value>, Option<Value>)>;
type Flagged = fn(&World) -> [Vec<Entity>; 2];

/// How a write gets its `Mut`s.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    GetMut,
    QueryGetMut,
    IterMut,
    Collected,
    ParIterMut { batch: usize },
    GetManyMut,
    IterManyMut,
}

pub struct Kind {
    pub name: &'static str,
    id: TypeId,
    pub resource: bool,
    pub size: usize,
    /// 1 for each field that holds a number, and 0 for each that is zero-sized.
    pub fields: Value,
    /// In the order of iteration.
    pub rows: fn(&World) -> Rows,
    /// The entities ascend, and have the type.
    pub write: fn(&mut World, Route, &[Entity], Write),
    /// Who is added, and who is changed.
    pub flagged: Option<Flagged>,
    /// Who has lost it since the last call. Removals are logged only from the first call on.
    pub removed: fn(&mut World) -> Vec<Entity>,
    pub past: Option<fn(Past, Entity) -> Option<Value>>,
    pub listings: Option<Listings>,
}

/// What only components with history have.
pub struct Listings {
    pub iter: fn(Past) -> Rows,
    pub changes: fn(Past) -> Changes,
    pub versions: fn(&World, Entity) -> Vec<(Checkpoint, Value)>,
}

pub static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    vec![
        Kind::kept::<Small>(),
        Kind::kept::<Paged>(),
        Kind::kept::<Sparse>(),
        Kind::kept::<Owner>(),
        Kind::kept::<SparseOwner>(),
        Kind::kept::<Flag>(),
        Kind::kept::<Aligned>(),
        Kind::kept::<Large>(),
        Kind::kept::<LargerThanAPage>(),
        Kind::kept::<Reclaimed>(),
        Kind::kept::<Split>(),
        Kind::kept::<SplitOwner>(),
        Kind::kept::<SplitReclaimed>(),
        Kind::kept::<Wide>(),
        // A resource's type on an entity has a history of its own.
        Kind::kept::<Score>(),
        Kind::untracked::<Untracked>(),
        Kind::tracked::<Latest>(),
        Kind::tracked::<LatestPaged>(),
        Kind::tracked::<LatestReclaimed>(),
        Kind::kept_resource::<Score>(),
        Kind::kept_resource::<Rules>(),
        Kind::resource::<Settings>(),
    ]
});

/// The place of a type in `KINDS`.
pub fn place_of<T: Subject>(resource: bool) -> usize {
    let wanted = |kind: &Kind| (kind.id, kind.resource) == (TypeId::of::<T>(), resource);
    KINDS.iter().position(wanted).unwrap()
}

impl Kind {
    pub fn has_history(&self) -> bool {
        self.past.is_some()
    }

    fn untracked<T: Subject>() -> Self {
        Self {
            name: type_name::<T>(),
            id: TypeId::of::<T>(),
            resource: false,
            size: size_of::<T>(),
            fields: T::new(1).read(),
            rows: |world| {
                let mut query = world.query::<(Entity, &T)>();
                let rows = query.iter(world);
                rows.map(|(entity, value)| (entity, value.read())).collect()
            },
            write: write_components::<T>,
            flagged: None,
            removed: |world| {
                let read = |mut removed: RemovedComponents<T>| Vec::from_iter(removed.read());
                world.run_system_cached(read).unwrap()
            },
            past: None,
            listings: None,
        }
    }

    fn tracked<T: Subject + Tracked>() -> Self {
        use crate::support::matching;
        Self {
            flagged: Some(|world| [matching::<Added<T>>(world), matching::<Changed<T>>(world)]),
            ..Self::untracked::<T>()
        }
    }

    fn kept<T: Subject + History>() -> Self {
        let listings = Listings {
            iter: |past| {
                let rows = past.iter::<T>();
                rows.map(|(entity, value)| (entity, value.read())).collect()
            },
            changes: |past| {
                let read = |change: pagemark::Change<T>| {
                    let old = change.old.as_deref().map(T::read);
                    (change.entity, old, change.new.map(T::read))
                };
                past.changes().map(read).collect()
            },
            versions: |world, entity| {
                let versions = world.versions::<T>(entity);
                versions.map(|(last, value)| (last, value.read())).collect()
            },
        };
        Self {
            past: Some(|past, entity| past.get::<T>(entity).as_deref().map(T::read)),
            listings: Some(listings),
            ..Self::tracked::<T>()
        }
    }

    fn resource<R: Subject + Resource>() -> Self {
        Self {
            resource: true,
            rows: |world| Vec::from_iter(world.get_resource().map(|value| (WORLD, R::read(value)))),
            write: write_resource::<R>,
            flagged: Some(|world| {
                let found = world.get_resource_ref::<R>();
                [Ref::is_added, Ref::is_changed]
                    .map(|flag| Vec::from_iter(found.filter(flag).map(|_| WORLD)))
            }),
            ..Self::untracked::<R>()
        }
    }

    fn kept_resource<R: Subject + Resource + History>() -> Self {
        Self {
            past: Some(|past, _| past.resource::<R>().as_deref().map(R::read)),
            ..Self::resource::<R>()
        }
    }
}

/// Gives each entity its own number, so that a value restored to the wrong row shows.
pub fn write_for(entity: Entity, write: Write) -> Write {
    let number = write.number ^ entity.to_bits() as u32 ^ (entity.to_bits() >> 32) as u32;
    Write { number, ..write }
}

fn write_components<T: Subject>(world: &mut World, route: Route, chosen: &[Entity], write: Write) {
    let visit = |(entity, mut value): (Entity, Mut<T>)| {
        if chosen.binary_search(&entity).is_ok() {
            T::write(&mut value, write_for(entity, write));
        }
    };
    let mut query = world.query::<(Entity, &mut T)>();
    match route {
        Route::GetMut => {
            for &entity in chosen {
                visit((entity, world.get_mut(entity).unwrap()));
            }
        }
        Route::QueryGetMut => {
            for &entity in chosen {
                visit(query.get_mut(world, entity).unwrap());
            }
        }
        Route::IterMut => query.iter_mut(world).for_each(visit),
        Route::Collected => {
            let all: Vec<_> = query.iter_mut(world).collect();
            all.into_iter().rev().for_each(visit);
        }
        Route::ParIterMut { batch } => query.par_iter_mut(world).batch_size(batch).for_each(visit),
        Route::GetManyMut => {
            let (triples, rest) = chosen.as_chunks::<3>();
            for &triple in triples {
                let found = query.get_many_mut(world, triple).unwrap();
                found.into_iter().rev().for_each(visit);
            }
            write_components::<T>(world, Route::QueryGetMut, rest, write);
        }
        Route::IterManyMut => {
            let mut many = query.iter_many_mut(world, chosen).unwrapped();
            while let Some(item) = many.fetch_next() {
                visit(item);
            }
        }
    }
}

fn write_resource<R: Subject + Resource>(
    world: &mut World,
    route: Route,
    chosen: &[Entity],
    write: Write,
) {
    let visit = |mut value: Mut<R>| {
        if !chosen.is_empty() {
            R::write(&mut value, write_for(WORLD, write));
        }
    };
    match route {
        _ if !world.contains_resource::<R>() => {}
        Route::IterMut | Route::Collected => world.resource_scope(|_, value| visit(value)),
        // The lent value replaces the stand-in, which must leave no trace in history.
        Route::GetManyMut => world.resource_scope(|world, value| {
            world.insert_resource(R::new(0));
            R::write(&mut world.resource_mut(), write);
            visit(value);
        }),
        _ => visit(world.resource_mut()),
    }
}
