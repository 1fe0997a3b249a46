//! The parts of a game that are timed.

use pagemark_harness::Workload;

use crate::game::{Edits, Game, Scene};
use crate::ours::Pagemark;
use crate::side::Side;

/// One tick a sample, in three parts of which the second is timed.
struct Tick<S: Side> {
    game: Game<S>,
    edits: Edits,
    parts: [fn(&mut Game<S>); 3],
}

impl<S: Side> Tick<S> {
    fn boxed(scene: Scene, edits: Edits, parts: [fn(&mut Game<S>); 3]) -> Box<dyn Workload> {
        let game = Game::joined(scene);
        Box::new(Self { game, edits, parts })
    }
}

impl<S: Side> Workload for Tick<S> {
    fn prepare(&mut self) {
        self.game.edit(self.edits);
        self.parts[0](&mut self.game);
    }

    fn run(&mut self) {
        self.parts[1](&mut self.game);
    }

    fn checksum(&mut self) -> u64 {
        self.parts[2](&mut self.game);
        self.game.digest()
    }
}

/// The harness drops a contender after its last sample, which is the time for the whole check.
impl<S: Side> Drop for Tick<S> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.game.check();
        }
    }
}

pub fn server_tick<S: Side>(scene: Scene, edits: Edits) -> Box<dyn Workload> {
    Tick::<S>::boxed(scene, edits, [|_| (), Game::serve, finish_tick])
}

pub fn server_tick_with_packets(scene: Scene, edits: Edits) -> Box<dyn Workload> {
    let serve = |game: &mut Game<Pagemark>| {
        game.serve();
        game.side.make_packets();
    };
    Tick::boxed(scene, edits, [|_| (), serve, finish_tick])
}

pub fn client_tick<S: Side>(scene: Scene, edits: Edits) -> Box<dyn Workload> {
    let send = |game: &mut Game<S>| {
        game.serve();
        game.side.deliver();
    };
    let apply = |game: &mut Game<S>| game.side.apply();
    Tick::boxed(scene, edits, [send, apply, |game| game.side.acknowledge()])
}

fn finish_tick<S: Side>(game: &mut Game<S>) {
    game.finish_tick();
}

/// Every tick of a join, at both ends, with a new server for each sample.
struct Join<S: Side> {
    scene: Scene,
    game: Option<Game<S>>,
}

impl<S: Side> Workload for Join<S> {
    fn prepare(&mut self) {
        self.game = Some(Game::before_join(self.scene));
    }

    fn run(&mut self) {
        self.game.as_mut().expect("it was prepared").join();
    }

    fn checksum(&mut self) -> u64 {
        let mut game = self.game.take().expect("it was prepared");
        game.check();
        game.side.count_on_client(0) as u64
    }
}

pub fn join<S: Side>(scene: Scene) -> Box<dyn Workload> {
    Box::new(Join::<S> { scene, game: None })
}
