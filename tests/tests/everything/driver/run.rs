//! Takes each step in a world and in the model, and compares them.

use super::{
    check, derived,
    dice::Dice,
    edit::Edit,
    game::{Game, Input, Outcome, SCHEDULES, SIMULATION, assert_same_order_and_ids},
    onlookers::Reader,
    overlay::Overlay,
    plan::{Plan, Step},
    polling::Polling,
    saving,
    script::Script,
    store::{Store, now},
    turns,
};
use pagemark::{__private, Threading, checksum::Checksums, prelude::*};
use std::rc::Rc;

type Record = Rc<(Input, Script, Outcome)>;

/// What a rewind takes back.
#[derive(Clone, Default)]
struct Branch {
    model: Polling,
    /// Of the rewindable schedule.
    reader: Reader,
    inputs: Vec<Record>,
}

pub struct Run {
    plan: Plan,
    /// Every step that had an effect, with the outcomes of inputs.
    steps: Vec<(Step, Option<Record>)>,
    game: Game,
    branch: Branch,
    kept: Vec<(Checkpoint, Branch)>,
    /// The checkpoints that a seek has left ahead, the nearest last.
    ahead: Vec<(Checkpoint, Branch)>,
    /// Of the ordinary schedules, by their places.
    readers: [Reader; SCHEDULES],
    /// The moment of the last `clear_trackers`.
    frame: u64,
    checksums: Checksums,
    overlay: Overlay,
}

impl Run {
    pub fn new(plan: Plan) -> Self {
        let mut branch = Branch::default();
        branch.model.store = Store::new();
        Self {
            game: Game::new(plan.setup.threading),
            plan,
            steps: Vec::new(),
            branch,
            kept: Vec::new(),
            ahead: Vec::new(),
            readers: Default::default(),
            frame: 0,
            checksums: saving::checksums(),
            overlay: Overlay::default(),
        }
    }

    pub fn step(&mut self, mut dice: Dice) {
        let (world, store) = (&mut self.game.world, &self.branch.model.store);
        __private::skip_ticks(world, self.plan.setup.idle_ticks);
        let actors = store.alive.values().flatten().count();
        let others = store.alive.len() - actors;
        let step = self.plan.step(&mut dice, actors, others, self.game.added);
        let needs_checkpoint = matches!(
            step,
            Step::Rewind | Step::Seek | Step::ForgetBefore | Step::CheckPast
        );
        if needs_checkpoint && self.kept.is_empty() {
            return;
        }
        self.steps.push((step, None));
        match step {
            Step::Input(input) => self.input(input, dice),
            Step::Checkpoint => {
                self.ahead.clear();
                self.kept.push((world.checkpoint(), self.branch.clone()));
                self.overlay.follow_checkpoint(world);
            }
            Step::Rewind => {
                let count = self.kept.len() + self.ahead.len();
                self.go(dice.below(count).max(dice.below(count)), World::rewind);
                self.ahead.clear();
            }
            Step::Seek if self.ahead.is_empty() || dice.one_in(4) => {
                self.go(dice.below(self.kept.len()), World::seek);
            }
            Step::Seek => self.go(self.kept.len() + dice.below(self.ahead.len()), World::seek),
            Step::ForgetBefore => {
                self.kept.drain(..dice.below(self.kept.len()));
                world.forget_before(self.kept[0].0).unwrap();
            }
            Step::ForgetAll => {
                (self.kept, self.ahead) = Default::default();
                world.forget_all();
            }
            Step::SkipTicks => {
                let to_the_edge =
                    __private::stamps_left(world).saturating_sub(dice.below(12) as u64);
                __private::skip_ticks(world, dice.pick(&[to_the_edge, to_the_edge, 1 << 40]));
            }
            Step::Shrink => world.shrink_to_fit(),
            Step::CheckPresent => check::present(world, store, self.frame),
            Step::CheckPast => {
                let (checkpoint, then) = &self.kept[dice.below(self.kept.len())];
                let (past, then) = (world.past(*checkpoint).unwrap(), &then.model.store);
                check::past(
                    past,
                    then,
                    store,
                    &[then.targets(), store.targets()].concat(),
                );
            }
            Step::CheckIndex => {
                check::index(world, store, dice.pick(&self.plan.kinds), &mut dice);
                if dice.one_in(3) {
                    derived::check_totals(world, store);
                }
            }
            Step::CheckSums => self.check_sums(),
        }
    }

    pub fn edit_transients(&mut self, mut dice: Dice) {
        if self.plan.transients {
            let targets = self.branch.model.store.targets();
            (self.overlay).step(&mut self.game.world, &targets, dice.word());
        }
    }

    fn input(&mut self, input: Input, dice: Dice) {
        let script = Script {
            dice,
            targets: self.branch.model.store.targets(),
            kinds: self.plan.kinds.clone(),
            exact: self.plan.exact,
            scattered: self.plan.scattered,
            social: self.plan.social,
            done: Vec::new(),
            despawned: 0,
        };
        let outcome = self.game.perform(input, &script);
        let record = Rc::new((input, script, outcome));
        self.steps.last_mut().unwrap().1 = Some(Rc::clone(&record));
        self.branch.inputs.push(Rc::clone(&record));
        let (_, script, outcome) = &*record;
        self.follow(input, outcome);

        let (world, model) = (&self.game.world, &self.branch.model);
        assert_eq!(world.round(), model.round);
        let actors = model.store.alive.iter().filter(|(_, part)| part.is_some());
        for &entity in actors.map(|(entity, _)| entity).chain(&script.targets) {
            assert_eq!(
                world.waiting_for(entity),
                model.waiting_for(entity),
                "{entity:?}"
            );
        }
    }

    /// Brings the model up to date with an input.
    fn follow(&mut self, input: Input, outcome: &Outcome) {
        let (Branch { model, reader, .. }, added) = (&mut self.branch, self.game.added);
        let mut reader = match input {
            Input::Initialize(SIMULATION) | Input::Run(SIMULATION) | Input::Reload => Some(reader),
            Input::Initialize(place) | Input::Run(place) => Some(&mut self.readers[place]),
            _ => None,
        };
        if let Some(reader) = &mut reader {
            reader.initialize();
        }
        let mut despawned = 0;
        for &edit in &outcome.edits {
            // An entity that has gone with its parent or its target does not count.
            let is_alive = matches!(edit, Edit::Despawn(it) if model.store.alive.contains_key(&it));
            despawned += usize::from(is_alive && input == Input::DespawnBatch);
            model.store.apply(&[edit]);
        }
        assert_eq!(outcome.despawned, despawned);
        turns::follow(model, &outcome.turns, added);
        match (input, reader) {
            (Input::Run(place), Some(reader)) => {
                let [heard] = <[_; 1]>::try_from(self.game.heard.take()).unwrap();
                (reader.follower).check(&heard, &model.store, place == SIMULATION);
                derived::check_pedigrees(&self.game.world, &model.store);
                let mut seen = self.game.altered.take();
                seen.sort();
                assert_eq!(seen, reader.read(&model.store, place == SIMULATION));
            }
            (Input::Step, _) if !outcome.turns.is_empty() => {}
            (Input::Step | Input::Round, _) => assert_eq!(None, model.next_turn(added)),
            (Input::ClearTrackers, _) => self.frame = now(),
            (Input::Reload, _) => {
                model.reload(added);
                (self.readers, self.frame, self.overlay) = Default::default();
                (self.kept, self.ahead) = Default::default();
                self.checksums = saving::checksums();
            }
            _ => {}
        }
    }

    /// Goes to the checkpoint at `place`, counted on through those ahead.
    fn go(&mut self, place: usize, way: fn(&mut World, Checkpoint) -> Result<(), HistoryError>) {
        self.kept.extend(self.ahead.drain(..).rev());
        self.ahead.extend(self.kept.drain(place + 1..).rev());
        let (checkpoint, then) = &self.kept[place];
        way(&mut self.game.world, *checkpoint).unwrap();
        self.overlay.follow_rewind_or_seek(&self.game.world);
        let left = std::mem::replace(&mut self.branch, then.clone());
        self.branch.model.store.follow_rewind(left.model.store);
        // Neither way takes an actor system away.
        let adds_actor = |it: &&Record| matches!(it.0, Input::AddActor(_));
        let known = self.branch.inputs.iter().filter(adds_actor).count();
        let staying = left.inputs.iter().filter(adds_actor).skip(known);
        self.branch.inputs.extend(staying.cloned());
    }

    /// Those that were kept up must equal those of a first look.
    fn check_sums(&mut self) {
        let (world, mut fresh) = (&self.game.world, saving::checksums());
        let difference = (self.checksums.report(world)).first_difference(&fresh.report(world));
        assert_eq!(difference, None);
        assert_eq!(self.checksums.checksum(world), fresh.checksum(world));
    }

    /// Checks all that there is, and then that a twin which never branched ends in the same state.
    pub fn finish(&mut self) {
        check::present(&self.game.world, &self.branch.model.store, self.frame);
        self.check_sums();
        if !self.plan.exact {
            return;
        }
        let mut twin = Game::new(Threading::Never);
        for (input, script, ours) in self.branch.inputs.iter().map(Rc::as_ref) {
            let theirs = twin.perform(*input, script);
            // One by one first, for a message that can be read.
            for (ours, theirs) in ours.sightings.iter().zip(&theirs.sightings) {
                assert_eq!(ours, theirs, "the twin, at {input:?}");
            }
            assert_eq!(*ours, theirs, "the twin, at {input:?}");
        }
        let world = &mut self.game.world;
        assert_eq!(
            self.checksums.checksum(world),
            saving::checksums().checksum(&twin.world)
        );
        assert_eq!(saving::snapshot(world), saving::snapshot(&twin.world));
        assert_same_order_and_ids(world, &mut twin.world);
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{:?}", self.plan);
            for (step, record) in &self.steps {
                let outcome = record.as_ref().map(|it| (&it.2.edits, &it.2.turns));
                let outcome = outcome.map_or(String::new(), |it| format!("{it:?}"));
                eprintln!("{step:?} {outcome:.600}");
            }
        }
    }
}
