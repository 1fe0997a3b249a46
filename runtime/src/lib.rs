//! An entity component system in which a program pays only for what changed.

mod bundle;
mod change;
mod component;
mod entity;
mod history;
mod memory;
mod query;
mod reclaim;
mod rewind;
mod storage;
mod tick;
mod tuples;
mod type_map;
mod world;

pub use bundle::Bundle;
pub use change::{Mut, Ref};
pub use component::{Bypass, Component, History, Resource, Tracked};
pub use entity::{Entity, NoSuchEntity};
pub use pagemark_macros::{Bundle, Component, Resource};
#[cfg(feature = "rayon")]
pub use query::QueryParIter;
pub use query::{
    Added, AnyOf, Changed, Has, Or, Query, QueryData, QueryEntityError, QueryFilter, QueryIter,
    QueryManyIter, QueryManyMatchedIter, QueryManyUnwrappedIter, QuerySingleError, QueryState,
    ReadOnlyQueryData, With, Without,
};
pub use rewind::{Change, Checkpoint, HistoryError, Past};
pub use world::{EntityRef, EntityWorldMut, FromWorld, SpawnedBatch, World};

/// The names that most programs need: `use pagemark::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Added, AnyOf, Bundle, Bypass, Changed, Component, Entity, EntityRef, EntityWorldMut,
        FromWorld, Has, Mut, Or, Query, QueryData, QueryEntityError, QueryFilter, QuerySingleError,
        QueryState, Ref, Resource, Tracked, With, Without, World,
    };
    #[doc(no_inline)]
    pub use crate::{Checkpoint, History, HistoryError, Past};
}

/// What the derives and pagemark's own tests need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        bundle::{Shape, reshape},
        change::{CopyProbe, Kept, NotCopy, PageTracked, RowTracked, Untracked, write_field},
        component::FieldHistory,
        reclaim::Reclaim,
    };

    /// Moves the clock on as if `ticks` systems had run.
    pub fn skip_ticks(world: &mut crate::World, ticks: u64) {
        world.advance(ticks);
    }
}
