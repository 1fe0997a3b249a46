//! Every name that a game commonly needs: `use pagemark::all::*;`.
//!
//! This module grows with each release. A name of your own hides one of these, but a name from
//! another glob can clash with a new one. The [`prelude`](crate::prelude) and the root never grow.

#[cfg(feature = "rayon")]
#[doc(no_inline)]
pub use crate::QueryParIter;
#[doc(no_inline)]
pub use crate::changes::*;
#[doc(no_inline)]
pub use crate::derived::*;
#[doc(no_inline)]
pub use crate::lifecycle::{CommandQueue, ComponentHook, DeferredWorld, HookContext};
#[doc(no_inline)]
pub use crate::observer::*;
#[doc(no_inline)]
pub use crate::prelude::*;
#[doc(no_inline)]
pub use crate::systems::*;
#[doc(no_inline)]
pub use crate::{
    Condition, HashedIndex, HashedKey, IndexEntities, IndexFilter, IndexKind, LocatedSlices,
    MessageId, MessageIds, MessageIter, NoSuchEntity, OrderedIndex, OrderedKey, QueryIter,
    QueryManyIter, QueryManyMatchedIter, QueryManyUnwrappedIter, QuerySlices, ReadOnlyQueryData,
    ReadOnlySystemParam, RemovedIter, RunSystemError, ScheduleBuildError, ScheduleConfigs,
    ScheduleSet, ScheduleSystem, SliceData, SliceMut, SpatialIndex, SpatialKey, SpawnedBatch,
    SystemInput, TableRows, Threading, common_conditions,
};
#[doc(no_inline)]
pub use crate::{entity::*, name::*, queries::*};
#[doc(no_inline)]
pub use crate::{hierarchy::*, relationship::*};
