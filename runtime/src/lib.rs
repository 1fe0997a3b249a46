//! An entity component system in which a program pays only for what changed.
//!
//! Its goals, in order: never give a wrong answer; make work grow with what changed, and not with
//! what exists; cost nothing for a feature that is not used.
//!
//! ```
//! use pagemark::all::*;
//!
//! #[derive(Component)]
//! #[component(change = "indexed")]
//! struct Position(f32);
//!
//! let mut world = World::new();
//! let [still, moving] = [0.0, 0.0].map(|x| world.spawn(Position(x)).id());
//! world.clear_trackers();
//! world.get_mut::<Position>(moving).unwrap().0 += 1.0;
//!
//! let mut moved = world.query_filtered::<Entity, Changed<Position>>();
//! assert_eq!(moved.single(&world), Ok(moving));
//! ```
//!
//! Start at [`World`], [`Component`](trait@Component), [`Query`] and [`Schedule`].
//! `use pagemark::all::*` brings in all that a game commonly needs.
//!
//! | for | see |
//! |---|---|
//! | parents, children and other links | [`hierarchy`], [`relationship`] |
//! | code that runs at an edit or an event | [`lifecycle`], [`observer`] |
//! | what entered, changed and left | [`changes`], [`feed`] |
//! | look-ups by value, totals and inherited values | [`Index`], [`derived`] |
//! | rewinds, undo and redo | [`World::checkpoint`], [`World::seek`] |
//! | actors that sleep, and late events | [`Turn`], [`timeline`] |
//!
//! The modules `snapshot`, `checksum`, `rollback`, `transform` and `inspect` need the cargo features
//! `serde` (or `save`), `checksum`, `ggrs`, `glam` and `inspect`, in that order.
//!
//! # Stability
//!
//! What these pages show follows semantic versioning. Hidden items do not, so implement
//! [`Component`](trait@Component), [`Bundle`](trait@Bundle), [`SystemParam`](trait@SystemParam),
//! [`Indexed`], [`QueryData`], [`QueryFilter`] and the two sides of a [`relationship`] only through the
//! derives. The text of messages and of `Debug` may change too.

mod base;
#[cfg(feature = "checksum")]
pub mod checksum;
mod component;
pub mod derived;
mod index;
#[cfg(feature = "inspect")]
pub mod inspect;
mod public;
mod query;
mod relation;
mod rewind;
#[cfg(feature = "ggrs")]
pub mod rollback;
#[cfg(feature = "serde")]
pub mod snapshot;
mod storage;
mod system;
pub mod timeline;
mod turns;
mod world;

pub use base::entity::{Entity, NoSuchEntity};
pub use component::{
    Bypass, Component, History, Resource, Tracked,
    change::{Mut, Ref},
};
pub use index::{
    ByValue, Declared, Hashed, HashedIndex, HashedKey, Index, IndexEntities, IndexError,
    IndexFilter, IndexKind, Indexed, Indexer, Ordered, OrderedIndex, OrderedKey, Spatial,
    SpatialIndex, SpatialKey,
};
pub use pagemark_macros::{Bundle, Component, Message, Resource, SystemParam, SystemSet};
#[cfg(feature = "glam")]
pub use public::transform;
pub use public::{all, changes, entity, feed, lifecycle, name, queries};
pub use public::{hierarchy, observer, relationship, systems};
#[cfg(feature = "rayon")]
pub use query::QueryParIter;
pub use query::{
    Added, AnyOf, Changed, Has, LocatedSlices, Or, Query, QueryData, QueryEntityError, QueryFilter,
    QueryIter, QueryManyIter, QueryManyMatchedIter, QueryManyUnwrappedIter, QuerySingleError,
    QuerySlices, QueryState, ReadOnlyQueryData, SliceData, TableRows, With, Without,
};
pub use rewind::{Change, Checkpoint, HistoryError, Past};
pub use storage::{SliceMut, bundle::Bundle};
pub use system::{
    In, IntoSystem, Local, ParamSet, ReadOnlySystemParam, RemovedComponents, RemovedIter, Res,
    ResMut, Result, RunSystemError, Single, SystemId, SystemInput, SystemParam,
    commands::{Command, Commands, EntityCommands},
    messages::{
        Message, MessageId, MessageIds, MessageIter, MessageReader, MessageWriter, Messages,
    },
    schedule::{
        Condition, IntoScheduleConfigs, IntoSystemSet, Schedule, ScheduleBuildError,
        ScheduleConfigs, ScheduleSet, ScheduleSystem, SystemCondition, SystemSet, Threading,
        common_conditions,
    },
};
pub use turns::{Turn, Wait, Wake};
pub use world::{EntityRef, EntityWorldMut, FromWorld, SpawnedBatch, World};

/// A fixed set of the most common names. [`all`] has these and more, and grows with each release.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Added, AnyOf, Bundle, Bypass, Changed, Component, Entity, EntityRef, EntityWorldMut,
        FromWorld, Has, Mut, Or, Query, QueryData, QueryEntityError, QueryFilter, QuerySingleError,
        QueryState, Ref, Resource, Tracked, With, Without, World,
    };
    #[doc(no_inline)]
    pub use crate::{
        ByValue, Declared, Hashed, Index, IndexError, Indexed, Indexer, Ordered, Spatial,
    };
    #[doc(no_inline)]
    pub use crate::{Change, Checkpoint, History, HistoryError, Past, Turn, Wait, Wake};
    #[doc(no_inline)]
    pub use crate::{
        Command, Commands, EntityCommands, In, IntoScheduleConfigs, IntoSystem, IntoSystemSet,
        Local, Message, MessageReader, MessageWriter, Messages, ParamSet, RemovedComponents, Res,
        ResMut, Result, Schedule, Single, SystemCondition, SystemId, SystemParam, SystemSet,
        common_conditions::*,
    };
}

/// What the derives and pagemark's own tests need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        component::{
            CloneProbe, FieldHistory, Hooks, NotClone, Phase, Transient,
            change::{
                CopyProbe, Kept, KeptList, NotCopy, PageTracked, RowTracked, Untracked, write_field,
            },
            reclaim::Reclaim,
            require_transient,
            required::Requirer,
        },
        index::{KeyMap, Map, Opaque, is_valid_cell, require_total_order},
        query::{
            Assemble, Assembled, DataFields, FieldItem, FieldItems, FilterFields, Identity,
            SealedData, require_filter, require_read_only,
        },
        relation::{
            RelationshipSide, keep_list, linked_sources, map_target, source_hooks, target_hooks,
        },
        storage::bundle::{Shape, reshape, reshape_one_way},
        system::{ParamState, compose},
        world::run_hook,
    };

    /// For the benchmark that fits the inspector's prices.
    #[cfg(feature = "inspect")]
    pub fn modelled_work<T: crate::Component>(
        inspector: &crate::inspect::Inspector,
        world: &crate::World,
    ) -> Vec<(crate::inspect::Setting, Vec<(&'static str, f64)>)> {
        inspector.modelled_work::<T>(world)
    }

    /// Moves the clock on as if `ticks` systems had run.
    pub fn skip_ticks(world: &mut crate::World, ticks: u64) {
        world.advance(ticks);
    }

    /// How many ticks can pass before stamps are renumbered.
    pub fn stamps_left(world: &crate::World) -> u64 {
        (crate::base::tick::LAST_STAMP - world.window().now).into()
    }
}
