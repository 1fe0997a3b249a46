//! Draws the steps of one run.

use std::cell::Cell;
use std::rc::Rc;
use std::thread;

use fastrand::Rng;
use pagemark::__private::skip_ticks;
use pagemark::prelude::*;
use pagemark_tests::{for_each_seed, ledger, panic_message};

use super::bundles::BUNDLES;
use super::check;
use super::edits::Edit;
use super::kinds::{KINDS, Route, WORLD};
use super::model::{Kept, Model};
use super::overlay::Overlay;
use crate::subjects::Write;
use crate::support::assert_mentions;

pub struct Scenario {
    /// How many bundles a run uses. It also uses one resource.
    pub bundles: usize,
    /// About how many entities it starts with, and the most that one edit touches.
    pub rows: usize,
    pub steps: usize,
    /// The percentage of edits that are not writes.
    pub reshapes: u32,
    /// The percentage of steps that rewind or seek.
    pub rewinds: u32,
    /// The most checkpoints to keep.
    pub window: usize,
    /// The largest type to use, in bytes.
    pub largest: usize,
}

/// How far the runs got, so that a test can tell that they reached what it is for.
#[derive(Default)]
pub struct Reach {
    /// The most versions of one value.
    pub versions: usize,
    /// The most rows of one type that one edit gave history to keep.
    pub writes: usize,
    /// The most checkpoints that one seek went forward by.
    pub redone: usize,
}

struct Run<'s> {
    scenario: &'s Scenario,
    rng: Rng,
    bundles: Vec<usize>,
    kinds: Vec<usize>,
    /// The kinds whose removals a system reads. Any reader changes the path that edits take.
    observed: Vec<usize>,
    world: World,
    /// Made once, so that it outlives the tables that rewinds remove.
    everyone: QueryState<Entity>,
    model: Model,
    /// Those that no rewind has undone.
    inputs: Vec<Rc<Edit>>,
    twin: World,
    /// In some runs, edits of transient components, which the twin does not get.
    overlay: Option<Overlay>,
    /// Every id that was handed out, in undone branches too.
    seen: Vec<Entity>,
    ended: Vec<Checkpoint>,
    reach: Reach,
}

impl Scenario {
    pub fn run_seeds(&self, count: u64) -> Reach {
        let work = || {
            let reach = Cell::default();
            for_each_seed(count, |rng| reach.set(self.run(rng, reach.take())));
            reach.take()
        };
        // A debug build makes dozens of copies of the largest type on the stack.
        let roomy = thread::Builder::new().stack_size(32 << 20);
        thread::scope(|scope| roomy.spawn_scoped(scope, work).unwrap().join().unwrap())
    }

    fn run(&self, mut rng: Rng, reach: Reach) -> Reach {
        let mut pick = |resource: bool, count| {
            let fits = |&kind: &usize| {
                KINDS[kind].resource == resource && KINDS[kind].size <= self.largest
            };
            let fitting =
                (0..BUNDLES.len()).filter(|&bundle| BUNDLES[bundle].kinds.iter().all(fits));
            rng.choose_multiple(fitting, count)
        };
        let bundles = [pick(false, self.bundles), pick(true, 1)].concat();
        let mut kinds = Vec::from_iter(bundles.iter().flat_map(|&at| BUNDLES[at].kinds.clone()));
        kinds.sort_unstable();
        kinds.dedup();
        let mut observed = if rng.bool() {
            kinds.clone()
        } else {
            Vec::new()
        };
        observed.retain(|&kind| !KINDS[kind].resource);
        ledger::reset();

        let world = World::new();
        let run = Run {
            scenario: self,
            overlay: rng.get_seed().is_multiple_of(2).then(Overlay::default),
            rng,
            bundles,
            kinds,
            observed,
            everyone: world.query(),
            world,
            model: Model::new(),
            inputs: Vec::new(),
            twin: World::new(),
            seen: Vec::new(),
            ended: Vec::new(),
            reach,
        };
        let reach = run.play();
        assert_eq!(ledger::live(), [], "these outlived their world");
        reach
    }
}

impl Run<'_> {
    fn play(mut self) -> Reach {
        let first = self.spawn(self.bundles[0], self.scenario.rows);
        self.apply(first);
        for _ in 0..self.scenario.steps {
            self.step();
            if let Some(overlay) = &mut self.overlay {
                overlay.step(&mut self.world, &self.seen, self.rng.get_seed());
            }
        }
        self.check_past();
        if !self.model.kept.is_empty() {
            self.go(0, true);
        }
        self.use_up_free_ids();
        // Otherwise the world is dropped with its history.
        if self.rng.bool() {
            self.forget_all();
        }
        self.reach
    }

    fn step(&mut self) {
        let kept = self.model.kept.len();
        let ahead = self.model.ahead.len();
        if ahead != 0 && self.rng.u32(..3) == 0 {
            let (place, ends_later) = (self.rng.usize(..kept + ahead), self.rng.u32(..8) == 0);
            self.reach.redone = self.reach.redone.max((place + 1).saturating_sub(kept));
            return self.go(place, ends_later);
        } else if self.rng.u32(..100) < self.scenario.rewinds && kept != 0 {
            let ends_later = self.rng.bool();
            let back = if ends_later {
                self.skewed(kept - 1)
            } else {
                self.rng.usize(..kept)
            };
            return self.go(kept - 1 - back, ends_later);
        }
        match self.rng.u32(..400) {
            0..90 => self.checkpoint(),
            90..110 => self.clear_trackers(),
            110..118 => {
                let ticks = self.rng.choice([1, 1 << 30, 1 << 31, 1 << 40]).unwrap();
                skip_ticks(&mut self.world, ticks);
            }
            118..122 if kept != 0 => {
                let place = self.skewed(kept - 1);
                self.forget_before(place);
            }
            122 => self.forget_all(),
            123..126 => self.world.shrink_to_fit(),
            126..140 => self.check_present(),
            140..160 => self.check_past(),
            _ => {
                let edit = match self.rng.u32(..100) < self.scenario.reshapes {
                    true => self.reshape(),
                    false => self.write(),
                };
                self.apply(edit);
            }
        }
    }

    /// A number up to `most`, and more often a small one.
    fn skewed(&mut self, most: usize) -> usize {
        let bound = self.rng.usize(..=most);
        self.rng.usize(..=bound)
    }

    /// Up to `count` ids, which may repeat or be dead.
    fn any_ids(&mut self, count: usize) -> Vec<Entity> {
        let any = |_| self.rng.choice(&self.seen).copied();
        (0..count).filter_map(any).collect()
    }

    fn spawn(&mut self, bundle: usize, count: usize) -> Edit {
        Edit::Spawn {
            bundle,
            numbers: (0..count).map(|_| self.rng.u32(..)).collect(),
            in_batch: self.rng.bool(),
        }
    }

    fn reshape(&mut self) -> Edit {
        let bundle = *self.rng.choice(&self.bundles).unwrap();
        let count = self.skewed(self.scenario.rows.min(300));
        let (entity, choices) = match BUNDLES[bundle].spawn {
            Some(_) => (self.rng.choice(&self.model.now.alive).copied(), 13),
            None => (Some(WORLD), 8),
        };
        match (entity, self.rng.u32(..choices)) {
            (Some(entity), 0..5) => Edit::Insert(entity, bundle, self.rng.u32(..)),
            (Some(entity), 5..7) => Edit::Remove(entity, bundle),
            (Some(entity), 7) => Edit::Take(entity, bundle),
            (Some(entity), 8) => Edit::Despawn(entity),
            (Some(_), 9) => Edit::DespawnBatch(self.any_ids(count + 1)),
            (Some(_), 10) if self.rng.bool() => Edit::SpawnEmpty(1),
            (Some(_), 10) => Edit::SpawnByCommands,
            _ => self.spawn(bundle, count),
        }
    }

    fn write(&mut self) -> Edit {
        let kind = *self.rng.choice(&self.kinds).unwrap();
        let share = self.rng.choice([0.01, 0.5, 1.0, 1.0]).unwrap();
        let holders = self.model.now.columns[kind].keys().copied();
        let chosen = Vec::from_iter(holders.filter(|_| self.rng.f32() < share));
        let batch = self.rng.usize(1..=self.scenario.rows.div_ceil(4));
        let routes = [
            Route::GetMut,
            Route::QueryGetMut,
            Route::IterMut,
            Route::Collected,
            Route::ParIterMut { batch },
            Route::GetManyMut,
            Route::IterManyMut,
        ];
        let write = Write {
            // From 63 on, a field is kept with the whole value.
            field: self.rng.choice([0, 1, 2, 61, 62, 63, 64, 65]).unwrap(),
            by_field: self.rng.u32(..4) != 0,
            number: self.rng.u32(..),
        };
        if KINDS[kind].has_history() && !self.model.kept.is_empty() {
            self.reach.writes = self.reach.writes.max(chosen.len());
        }
        Edit::Write(kind, self.rng.choice(routes).unwrap(), chosen, write)
    }

    fn apply(&mut self, edit: Edit) {
        let cannot_clone = |&kind: &usize| !KINDS[kind].has_history() && !KINDS[kind].resource;
        if let Edit::Take(entity, bundle) = edit
            && !self.model.kept.is_empty()
            && self.model.has_all(entity, bundle)
            && BUNDLES[bundle].kinds.iter().any(cannot_clone)
        {
            // It changes nothing, so the twin does not hear of it.
            return assert_mentions(&panic_message(|| edit.apply(&mut self.world)), "`remove`");
        }
        let outcome = edit.apply(&mut self.world);
        assert_eq!(
            outcome,
            self.model.apply(&edit, &outcome.spawned),
            "{edit:?}"
        );
        assert_eq!(
            outcome.spawned,
            edit.apply(&mut self.twin).spawned,
            "{edit:?}"
        );
        self.seen.extend(outcome.spawned);
        self.inputs.push(Rc::new(edit));
    }

    /// Makes the twin judge every id that is next to be handed out.
    fn use_up_free_ids(&mut self) {
        let dead = self.seen.len() - self.model.now.alive.len();
        self.apply(Edit::SpawnEmpty(dead + 2));
    }

    fn clear_trackers(&mut self) {
        self.world.clear_trackers();
        self.model.clear_trackers();
    }

    fn checkpoint(&mut self) {
        self.end_ahead();
        (self.overlay.iter_mut()).for_each(|it| it.follow_checkpoint(&self.world));
        self.model.kept.push(Kept {
            checkpoint: self.world.checkpoint(),
            state: self.model.now.clone(),
            inputs: self.inputs.clone(),
        });
        if self.model.kept.len() > self.scenario.window {
            self.forget_before(1);
        }
    }

    fn end_checkpoints(&mut self, places: impl std::ops::RangeBounds<usize>) {
        let ended = self.model.kept.drain(places);
        self.ended.extend(ended.map(|kept| kept.checkpoint));
    }

    fn end_ahead(&mut self) {
        (self.ended).extend(self.model.ahead.drain(..).map(|kept| kept.checkpoint));
    }

    fn forget_before(&mut self, place: usize) {
        let checkpoint = self.model.kept[place].checkpoint;
        self.world.forget_before(checkpoint).unwrap();
        self.end_checkpoints(..place);
    }

    fn forget_all(&mut self) {
        self.world.forget_all();
        self.end_checkpoints(..);
        self.end_ahead();
        assert_eq!(self.world.history_bytes(), 0);
        self.check_present();
    }

    /// Rewinds if it `ends_later` checkpoints, and otherwise seeks.
    fn go(&mut self, place: usize, ends_later: bool) {
        // With nothing flagged before, the flags afterwards are the rewind's alone.
        if self.rng.bool() {
            self.clear_trackers();
        }
        self.model.divide_after(place);
        let checkpoint = self.model.kept[place].checkpoint;
        for &kind in &self.observed {
            (KINDS[kind].removed)(&mut self.world);
        }
        if ends_later {
            self.world.rewind(checkpoint).unwrap();
            self.end_ahead();
        } else {
            self.world.seek(checkpoint).unwrap();
        }
        for &kind in &self.observed {
            let mut removed = (KINDS[kind].removed)(&mut self.world);
            removed.sort_unstable();
            assert_eq!(
                removed,
                self.model.unknown_to(place, kind),
                "removed {}",
                KINDS[kind].name
            );
        }
        (self.overlay.iter_mut()).for_each(|it| it.follow_rewind_or_seek(&self.world));
        self.model.go_to(place);
        self.inputs.clone_from(&self.model.kept[place].inputs);
        self.twin = World::new();
        for edit in &self.inputs {
            edit.apply(&mut self.twin);
        }
        self.check_present();
    }

    fn check_present(&mut self) {
        let order = self.everyone.iter(&self.world).collect();
        check::present(&self.world, order, &self.twin, &self.model, &self.kinds);
    }

    fn check_past(&mut self) {
        let mut asked = self.any_ids(8);
        asked.sort_unstable();
        asked.dedup();
        let (world, model) = (&self.world, &self.model);
        for kept in &model.kept {
            check::past(world, model, kept, &self.kinds, &asked);
        }
        let versions = check::versions(world, model, &self.kinds, &asked);
        self.reach.versions = self.reach.versions.max(versions);
        for &ended in &self.ended {
            let error = world.past(ended).unwrap_err();
            assert_ne!(error, HistoryError::Ahead, "{ended:?}");
        }
        for kept in &model.ahead {
            assert_eq!(world.past(kept.checkpoint).err(), Some(HistoryError::Ahead));
        }
    }
}
