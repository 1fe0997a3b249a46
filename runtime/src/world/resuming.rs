//! Hands the readers of a save to the systems that go on from it.
//!
//! A *group* is the readers of one schedule, one stored system, one kind of actor or one inherited
//! type. Loading makes a *stand-in* for each saved reader. That is a real reader, which never reads: logs
//! keep their entries for it, and the next save writes it as any other. The first group that starts with
//! the same signature *claims* the stand-ins, and takes their places.

use std::{
    any::Any,
    collections::{BTreeMap, HashSet},
    sync::{Arc, Weak},
};

use super::{
    Extension, World,
    readers::{Reader, ReaderList},
};
use crate::{
    base::{
        memory::push_weak,
        sync::{AtomicU64, Ordering::Relaxed, unique_id},
        tick::{NEVER, Stamp, Tick},
    },
    component::private_resource,
};

/// The stamp of a loaded row that every saved reader had seen.
pub(crate) const SEEN_BY_ALL: Stamp = NEVER + 1;

/// How many messages and removals are kept for a group that may never come.
const MOST_UNCLAIMED: u64 = 1 << 20;

#[derive(Default)]
pub(crate) struct Group {
    pub list: ReaderList,
    /// From the label of a schedule.
    pub label: Option<u64>,
    /// What keeps each of its readers alive, if they are stand-ins. For that of a log it is a `Cursor`.
    pub stand_ins: Vec<Box<dyn Any + Send + Sync>>,
    /// Higher for a group that started later. It is rewound like a cursor.
    pub started: Arc<AtomicU64>,
}

impl Group {
    /// False for the bookmarks of `propagate`, which exist in either time and outlast a rewind.
    pub fn has_systems(&self) -> bool {
        (self.list.readers.iter()).any(|reader| matches!(reader, Reader::LastRun(_)))
    }

    /// How well `saved` fits, if at all.
    fn likeness(&self, saved: &Self) -> Option<(bool, bool)> {
        let (ours, theirs) = (&self.list, &saved.list);
        let fits = ours.signature.names == theirs.signature.names
            && ours.readers.len() == theirs.readers.len()
            && (self.label.zip(saved.label)).is_none_or(|(ours, theirs)| ours == theirs);
        fits.then_some((
            self.label == saved.label,
            ours.signature.types == theirs.signature.types,
        ))
    }

    /// The most entries that one of its readers has yet to read.
    fn unread(&self, world: &World) -> u64 {
        let unread = |reader: &Reader| match reader {
            Reader::Log(cursor, log) => {
                Some(log.count_from(cursor.upgrade()?.load(Relaxed), world))
            }
            _ => None,
        };
        (self.list.readers.iter().filter_map(unread).max()).unwrap_or(0)
    }
}

#[derive(Default)]
struct Groups(Vec<Weak<Group>>);

private_resource!(Groups);

/// What a world from `World::load` has beside its values.
#[derive(Default)]
pub(crate) struct Loading {
    /// By the hash of its names and its place in the save, each with the most entries that one log
    /// keeps for it.
    unclaimed: BTreeMap<(u64, usize), (Arc<Group>, u64)>,
    /// What commands measured change from at the save, until `resume_simulation`.
    pub frame_start: Option<Tick>,
    /// The id of each loaded log of messages, and its end.
    pub log_ends: Vec<(u64, u64)>,
    /// The tick and the number of resource types at the end of the load.
    ended: (Tick, usize),
}

private_resource!(Loading);

impl Loading {
    fn end_frame(world: &mut World) {
        let unclaimed = &world.resource::<Self>().unclaimed;
        let mut overdue =
            (unclaimed.iter()).filter(|(_, (group, most))| group.unread(world) > *most);
        if let Some((&key, _)) = overdue.next() {
            world.resource_mut::<Self>().unclaimed.remove(&key);
            log::warn!(
                "a schedule of the loaded game has not run, and is over {MOST_UNCLAIMED} messages or removals behind, so it will start as if it had seen everything; `initialize` it after loading, or call `forget_unclaimed` if it is gone"
            );
        }
    }
}

impl World {
    pub(crate) fn begin_loading(&mut self, loading: Loading, groups: Vec<Group>) {
        let mut unclaimed = BTreeMap::new();
        for (place, group) in groups.into_iter().enumerate() {
            let most = group.unread(self).max(MOST_UNCLAIMED);
            unclaimed.insert((group.list.signature.names, place), (Arc::new(group), most));
        }
        if !unclaimed.is_empty() {
            self.register_extension(Extension {
                end_frame: Some(Loading::end_frame),
                ..Extension::of::<Loading>()
            });
        }
        self.insert_resource(Loading {
            unclaimed,
            ..loading
        });
    }

    pub(crate) fn end_loading(&mut self) {
        let ended = (self.tick(), self.storage.resources().columns.len());
        self.resource_mut::<Loading>().ended = ended;
    }

    /// The part of `resume_simulation` that only a loaded world needs.
    pub(super) fn resume_loaded(&mut self) {
        let Some(mut loading) = self.get_resource_mut::<Loading>() else {
            return;
        };
        let (frame_start, (tick, resources)) = (loading.frame_start.take(), loading.ended);
        *self.frame_start = frame_start.unwrap_or(self.tick());
        // The resources that the schema skips were put back since the load, and are no news. While the
        // clock has not moved, nobody has seen their stamps.
        if self.tick() == tick {
            (self.storage).redate_resources(|number, _| number >= resources, [SEEN_BY_ALL; 2]);
        }
    }

    /// Drops what the save had for schedules, actors and stored systems that have not started since
    /// the [`load`](Self::load). Should they start later, it is as if they had seen everything.
    ///
    /// Call it once all have been initialised, in a game whose schedules may differ from those in its
    /// saves. Until then the world keeps messages and removals for them, and saves those again.
    pub fn forget_unclaimed(&mut self) {
        if let Some(mut loading) = self.get_resource_mut::<Loading>() {
            loading.unclaimed.clear();
        }
    }

    /// The tick of `resume_simulation`, in a world from `load`.
    pub(crate) fn resumed_at(&self) -> Option<Tick> {
        Some(self.simulation_origin()).filter(|&it| it != 0 && self.contains_resource::<Loading>())
    }

    /// The first message of the log `id` that a resumed simulation does not count as seen.
    pub(crate) fn first_unseen(&self, id: u64) -> u64 {
        let loading = self.resumed_at().and(self.get_resource::<Loading>());
        let mut ends = loading.into_iter().flat_map(|it| &it.log_ends);
        ends.find(|end| end.0 == id).map_or(0, |end| end.1)
    }

    /// The groups that a save holds, in the order that they started, and the tick that commands
    /// measure change from.
    pub(crate) fn groups(&self) -> (Vec<Arc<Group>>, Tick) {
        let loading = self.get_resource::<Loading>();
        let live = self.get_resource::<Groups>().into_iter();
        let mut groups = Vec::from_iter(live.flat_map(|it| &it.0).filter_map(Weak::upgrade));
        groups.sort_by_key(|group| group.started.load(Relaxed));
        groups.extend(
            (loading.into_iter().flat_map(|it| it.unclaimed.values())).map(|it| Arc::clone(&it.0)),
        );
        let frame_start = loading.and_then(|it| it.frame_start).unwrap_or(0);
        (groups, frame_start.max(*self.frame_start))
    }

    /// Has saves hold `group` for as long as the result lives. If it `is_new`, none of its readers has
    /// read anything, and it claims its stand-ins.
    pub(crate) fn enrol(&mut self, group: Group, is_new: bool) -> Arc<Group> {
        if is_new
            && let Some(saved) = self.take_unclaimed(&group)
            && self.resumed_at().is_some()
        {
            self.hand_over(&saved, &group);
        }
        if self.is_simulating() && group.has_systems() {
            group.started.store(unique_id(), Relaxed);
            self.rewind_if_simulating(&group.started, |_| unique_id());
        }
        let group = Arc::new(group);
        let Groups(all) = self.get_resource_or_init::<Groups>().into_inner();
        push_weak(all, Arc::downgrade(&group));
        group
    }

    fn take_unclaimed(&mut self, group: &Group) -> Option<Arc<Group>> {
        let unclaimed = &mut self.get_resource_mut::<Loading>()?.into_inner().unclaimed;
        let (names, mut best) = (group.list.signature.names, (None, None));
        // Of those that fit equally well, it takes the first.
        for (&key, (saved, _)) in unclaimed.range((names, 0)..=(names, usize::MAX)) {
            let likeness = group.likeness(saved);
            if likeness > best.0 {
                best = (likeness, Some(key));
            }
            if likeness == Some((true, true)) {
                break;
            }
        }
        Some(unclaimed.remove(&best.1?)?.0)
    }

    fn hand_over(&mut self, saved: &Group, heir: &Group) {
        let mut moved = HashSet::new();
        let mut set = |to: &Weak<AtomicU64>, value: Option<u64>| {
            if let Some((to, value)) = to.upgrade().zip(value) {
                to.store(value, Relaxed);
                moved.insert(Arc::as_ptr(&to).addr());
            }
        };
        let pairs = saved.list.readers.iter().zip(&heir.list.readers);
        for (pair, stand_in) in pairs.zip(&saved.stand_ins) {
            match pair {
                (Reader::LastRun(from), Reader::LastRun(to))
                | (Reader::Flag(from, _), Reader::Flag(to, _)) => {
                    set(to, from.upgrade().map(|it| it.load(Relaxed)));
                }
                (Reader::Log(_, log), Reader::Log(to, other)) if log.is(*other) => {
                    let cursor = stand_in.downcast_ref().expect("it keeps a cursor");
                    let place = log.find(self).map_or(0, |log| log.place_of_cursor(cursor));
                    set(to, Some(place));
                }
                (Reader::Ledger(from), Reader::Ledger(to)) => {
                    if let Some((from, to)) = from.upgrade().zip(to.upgrade()) {
                        to.take_over(&*from, self.storage.events());
                    }
                }
                _ => {}
            }
        }
        // A stand-in never moves, so it was at the same place at every checkpoint since the load.
        self.backdate_cursors(moved);
    }
}
