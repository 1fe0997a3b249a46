//! Runs in which a second thread is made to take part, or cannot.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

use pagemark::all::*;
use pagemark_tests::panic_message;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub fn pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.build().unwrap()
}

/// Enough for a run to be shared.
const MANY: usize = 5_000;

const POISON: u32 = u32::MAX;

/// What all calls of `inherit` in one world share.
#[derive(Default)]
struct Watch {
    calls: AtomicUsize,
    /// In the order that they came.
    threads: Mutex<Vec<ThreadId>>,
    /// Whether a run stops halfway until a second thread has come.
    waits: AtomicBool,
    second_panics: AtomicBool,
}

impl Watch {
    fn call(&self) {
        let (mut threads, this) = (self.threads.lock().unwrap(), thread::current().id());
        if !threads.contains(&this) {
            threads.push(this);
        }
        let is_first = threads[0] == this;
        drop(threads);
        assert!(is_first || !self.second_panics.load(Relaxed), "the second");
        if self.calls.fetch_add(1, Relaxed) == MANY / 2 && self.waits.load(Relaxed) {
            let start = Instant::now();
            while self.threads.lock().unwrap().len() < 2 {
                assert!(start.elapsed() < Duration::from_secs(60), "nobody came");
                thread::sleep(Duration::from_millis(1));
            }
        }
    }
}

#[derive(Component)]
#[require(Sum)]
struct Step(u32, Arc<Watch>);

#[derive(Component, Clone, Default)]
#[component(change = "indexed", history)]
struct Sum(u32);

impl Inherit for Sum {
    type Local = Step;
    type Along = ChildOf;

    fn inherit(parent: Option<&Sum>, local: &Step) -> Sum {
        local.1.call();
        assert_ne!(local.0, POISON);
        Sum(parent.map_or(0, |it| it.0) + local.0)
    }
}

#[derive(Default)]
struct Scene {
    world: World,
    watch: Arc<Watch>,
}

impl Scene {
    fn shared() -> Self {
        let scene = Self::default();
        scene.watch.waits.store(true, Relaxed);
        scene
    }

    fn spawn(&mut self, count: usize, step: u32, with: impl Bundle + Clone) -> Vec<Entity> {
        let one = |_| {
            (self
                .world
                .spawn((Step(step, Arc::clone(&self.watch)), with.clone())))
            .id()
        };
        (0..count).map(one).collect()
    }

    /// Returns how many values it worked out.
    fn run(&mut self) -> usize {
        self.watch.calls.store(0, Relaxed);
        self.watch.threads.lock().unwrap().clear();
        self.world.run_system_cached(propagate::<Sum>).unwrap();
        self.watch.calls.load(Relaxed)
    }

    fn all_have(&self, entities: &[Entity], sum: u32) -> bool {
        (entities.iter()).all(|&it| self.world.get::<Sum>(it).unwrap().0 == sum)
    }

    fn changed(&mut self) -> Vec<Entity> {
        let mut changed = self.world.query_filtered::<Entity, Changed<Sum>>();
        changed.iter(&self.world).collect()
    }
}

#[test]
fn one_tree_is_shared_and_rewound() {
    let mut scene = Scene::shared();
    let root = scene.spawn(1, 1, ())[0];
    let children = scene.spawn(MANY, 2, ChildOf(root));
    let start = scene.world.checkpoint();
    assert_eq!(pool(2).install(|| scene.run()), MANY + 1);
    assert!(scene.all_have(&children, 3));
    scene.world.rewind(start).unwrap();
    assert!(scene.all_have(&children, 0));
}

#[test]
fn readers_find_just_the_scattered_rows_that_were_written() {
    let mut scene = Scene::default();
    let all = scene.spawn(6 * MANY, 1, ());
    let pool = pool(2);
    pool.install(|| scene.run());
    for stride in [1_000, 6] {
        scene.world.clear_trackers();
        let some = Vec::from_iter(all.iter().copied().step_by(stride));
        (some.iter()).for_each(|&it| scene.world.get_mut::<Step>(it).unwrap().0 = stride as u32);
        scene.watch.waits.store(true, Relaxed);
        assert_eq!(pool.install(|| scene.run()), some.len());
        assert!(scene.all_have(&some, stride as u32) && scene.changed() == some);
    }

    scene.world.clear_trackers();
    for (at, step) in [(0, 7), (MANY, 7), (2 * MANY, POISON)] {
        scene.world.get_mut::<Step>(all[at]).unwrap().0 = step;
    }
    panic_message(|| scene.run());
    assert_eq!(scene.changed(), [all[0], all[MANY]]);
}

#[test]
fn a_panic_on_another_reaches_the_caller_and_is_made_up_for() {
    let mut scene = Scene::shared();
    let all = scene.spawn(MANY, 1, ());
    scene.world.clear_trackers();
    scene.watch.second_panics.store(true, Relaxed);
    let message = pool(2).install(|| panic_message(|| _ = scene.run()));
    assert!(message.contains("the second"), "{message}");
    let changed = scene.changed();
    assert!(changed.len() > MANY / 2 && scene.all_have(&changed, 1));
    assert!(changed.len() == all.iter().filter(|&&it| scene.all_have(&[it], 1)).count());

    scene.watch.second_panics.store(false, Relaxed);
    assert_eq!(pool(2).install(|| scene.run()), MANY);
    assert!(scene.all_have(&all, 1));
}

#[test]
fn lists_that_overlap_or_loop_have_no_entity_written_twice() {
    let mut scene = Scene::shared();
    let stale = scene.world.spawn_empty().id();
    scene.world.despawn(stale);
    let roots = scene.spawn(MANY, 1, ());
    assert_eq!(stale.index(), roots[0].index());
    let mut children = Vec::new();
    for &root in &roots {
        children.push(scene.spawn(1, 2, ChildOf(root))[0]);
    }
    for (at, &root) in roots.iter().enumerate() {
        let (other, child) = (children[MANY - 1 - at], children[at]);
        let mut list = scene.world.get_mut::<Children>(root).unwrap();
        let wrong = vec![stale, child, other, root, child, Entity::PLACEHOLDER];
        *list.collection_mut_risky() = wrong.into();
    }
    assert_eq!(pool(3).install(|| scene.run()), 2 * MANY);
    assert!(scene.all_have(&roots, 1) && scene.all_have(&children, 3));
}

#[test]
fn a_busy_pool_does_not_hold_up_a_run() {
    let mut scene = Scene::default();
    let all = scene.spawn(MANY, 1, ());
    pool(2).install(|| {
        let ((hold, released), (start, started)) = (mpsc::channel::<()>(), mpsc::channel());
        rayon::spawn(move || {
            start.send(()).unwrap();
            _ = released.recv_timeout(Duration::from_secs(60));
        });
        started.recv().unwrap();
        assert_eq!(scene.run(), MANY);
        hold.send(()).expect("the other job has not given up");
    });
    assert!(scene.all_have(&all, 1));
}
