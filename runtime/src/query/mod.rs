//! Finding the entities that have some components, and fetching those.

mod ahead;
mod combinations;
mod combine;
mod condition;
mod data;
mod dependencies;
mod derived;
mod disabled;
mod errors;
mod filter;
mod footprint;
mod handle;
mod iter;
mod many;
mod names;
#[cfg(feature = "rayon")]
mod parallel;
mod picked;
mod plan;
mod scope;
mod select;
mod selection;
mod shortlist;
mod slices;
mod stamp_uses;
mod state;
mod walk;
mod write_once;

pub use combinations::QueryCombinationIter;
pub use combine::{AnyOf, Has};
pub use data::{QueryData, ReadOnlyQueryData, sealed::Sealed as SealedData};
pub(crate) use dependencies::{Dependencies, TrackedFetch};
pub use derived::{
    Assemble, Assembled, DataFields, FieldItem, FieldItems, FilterFields, Identity, require_filter,
    require_read_only,
};
pub use disabled::Allow;
pub use errors::{QueryEntityError, QuerySingleError};
pub use filter::{Added, Changed, Or, QueryFilter, With, Without};
pub(crate) use footprint::{Footprint, Overlap};
pub use handle::Query;
pub use iter::QueryIter;
pub use many::{QueryManyIter, QueryManyMatchedIter, QueryManyUnwrappedIter};
pub use names::{NameOrEntity, NameOrEntityItem};
#[cfg(feature = "rayon")]
pub use parallel::QueryParIter;
pub(crate) use picked::{OwnRows, PickedRows};
pub(crate) use plan::Aliased;
pub use slices::{LocatedSlices, QuerySlices, SliceData, TableRows};
pub use state::QueryState;
pub(crate) use write_once::{WriteOnce, Writer};

use crate::{base::tick::Window, component::change::Exclusive, storage::Storage};

/// What a query runs against.
#[derive(Clone, Copy)]
pub struct Context<'w> {
    pub(crate) storage: &'w Storage,
    pub(crate) window: Window,
    /// `None` if another query or thread is using other rows of the same columns.
    pub(crate) exclusive: Option<Exclusive>,
}

/// A subtype has another `TypeId`, and so other columns: a query must not turn into its query.
pub(crate) type Invariant<T> = std::marker::PhantomData<fn(T) -> T>;
