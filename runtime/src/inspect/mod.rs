//! Watches a run, and advises on each component's `change` setting. Needs the feature `inspect`.
//!
//! ```
//! use pagemark::inspect::{Inspector, Setting};
//! use pagemark::prelude::*;
//!
//! #[derive(Component)]
//! struct Health(u32);
//!
//! fn redraw(hurt: Query<&Health, Changed<Health>>) {}
//!
//! let mut world = World::new();
//! let crowd: Vec<Entity> = world.spawn_batch((0..100_000).map(|_| Health(10))).collect();
//! let mut inspector = Inspector::new(&mut world);
//! for frame in 0..20 {
//!     world.get_mut::<Health>(crowd[frame * 4_999]).unwrap().0 -= 1;
//!     world.run_system_cached(redraw).unwrap();
//!     inspector.sample(&world);
//! }
//!
//! let report = inspector.report(&world);
//! println!("{report}");
//! let advice = report.component::<Health>().unwrap().advice().unwrap();
//! assert!(matches!(advice.setting(), Setting::Indexed { .. }));
//! ```

mod advice;
mod census;
mod component;
mod heat;
mod html;
mod model;
mod prices;
mod report;
mod setting;
mod table;
mod totals;
mod wording;

use std::{any::TypeId, fmt, sync::Arc};

pub use advice::Advice;
pub use component::ComponentReport;
pub use report::Report;
pub use setting::Setting;

use self::totals::ComponentTotals;
use crate::{
    base::{tick::Tick, type_map::TypeMap},
    component::{Component, change::RowSorter},
    world::{FromWorld, World, WorldId},
};

/// Samples one world once a frame, in memory that does not grow with the number of frames.
///
/// It reads the stamps that writes leave anyway, so writes and queries run as they do without it.
/// While it lives, inserts, removals and despawns take the slower path that history uses, on which
/// moves between tables are counted.
pub struct Inspector {
    world: WorldId,
    /// The tick up to which all writes are counted.
    seen: Tick,
    frames: u64,
    all_totals: TypeMap<ComponentTotals>,
    sorter: RowSorter,
    _inspection: Arc<()>,
}

impl Inspector {
    /// Starts the first frame. What was written or spawned before now does not count, so make the
    /// inspector once the world is set up.
    #[must_use]
    pub fn new(world: &mut World) -> Self {
        let mut all_totals = TypeMap::default();
        for (column, _) in world.idle_columns() {
            let id = column.column().id();
            let new = || ComponentTotals::new(column.column().ty(), world.storage.moves_of(id));
            all_totals.entry(id).or_insert_with(new);
        }
        Self {
            world: world.id(),
            seen: end_tick(world),
            frames: 0,
            all_totals,
            sorter: RowSorter::default(),
            _inspection: world.storage.begin_inspection(),
        }
    }

    /// Ends a frame, and counts what has happened since the last call. It takes about as long as
    /// one `Changed` query for each component, and does not depend on `clear_trackers`.
    ///
    /// # Panics
    /// If `world` is not the inspector's.
    #[track_caller]
    pub fn sample(&mut self, world: &World) {
        self.check(world);
        let since = world.stamp_of(self.seen);
        for (column, _) in world.idle_columns() {
            let ty = column.column().ty();
            let totals = self.all_totals.entry(ty.key().id);
            let totals = totals.or_insert_with(|| ComponentTotals::new(ty, 0));
            totals.add_column(column, since, &mut self.sorter);
        }
        for totals in self.all_totals.values_mut() {
            totals.end_frame(world, self.frames, self.seen);
        }
        self.seen = end_tick(world);
        self.frames += 1;
    }

    /// What the samples so far show, with the rows and memory that `world` has now. Sampling can
    /// go on afterwards.
    ///
    /// # Panics
    /// If `world` is not the inspector's.
    #[must_use]
    #[track_caller]
    pub fn report(&self, world: &World) -> Report {
        self.check(world);
        Report::new(world, &self.all_totals, self.frames)
    }

    /// Under each setting, how much of each kind of work the model takes a frame of `T` to need.
    pub(crate) fn modelled_work<T: Component>(
        &self,
        world: &World,
    ) -> Vec<(Setting, Vec<(&'static str, f64)>)> {
        let totals = &self.all_totals[&TypeId::of::<T>()];
        let readers = world.readers_of(TypeId::of::<T>(), <[_]>::to_vec);
        let of_setting = |setting| {
            let [work, _] = totals.work_per_frame(setting, &readers, self.frames);
            (setting, work.by_name().collect())
        };
        Setting::ALL.map(of_setting).into()
    }

    #[track_caller]
    fn check(&self, world: &World) {
        assert!(
            self.world == world.id(),
            "the inspector was made for another world; make an inspector for each world"
        );
    }
}

/// Returns a tick that all later writes are newer than. At the clock's last stamp only `&mut World`
/// can move it on, so the rows with that stamp are then counted in the next frame too.
fn end_tick(world: &World) -> Tick {
    let closed = world.clock().close(world.clock().now());
    closed.unwrap_or_else(|| world.tick() - 1)
}

/// Lets a system keep one in a `Local`.
impl FromWorld for Inspector {
    fn from_world(world: &mut World) -> Self {
        Self::new(world)
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector")
            .field("frames", &self.frames)
            .field("components", &self.all_totals.len())
            .finish()
    }
}
