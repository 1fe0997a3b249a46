//! The game that both libraries replicate: the same seeded edits and views on either side.

use std::ops::Range;

use fastrand::Rng;

use crate::side::{Side, Unit, View};

const VIEW: usize = 750;

/// How many entities enter a moving view in a tick, and how many leave.
const VIEW_STEP: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    All,
    Fixed,
    Moving,
}

#[derive(Clone, Copy)]
pub struct Scene {
    pub entities: usize,
    pub clients: usize,
    pub sight: Sight,
}

/// What the game does in a tick, each to entities picked at random.
#[derive(Clone, Copy, Default)]
pub struct Edits {
    pub writes: usize,
    pub spawns: usize,
    pub despawns: usize,
}

pub struct Game<S: Side> {
    pub side: S,
    scene: Scene,
    /// The living entities in a random order, as a ring. A view is a stretch of it.
    ring: Vec<S::Entity>,
    /// Where each client's view starts. Empty if they see all.
    view_starts: Vec<usize>,
    /// The views that the next `serve` gives to the library, one for each client or none.
    new_views: Vec<View<S::Entity>>,
    written: Vec<S::Entity>,
    picks: Rng,
    ticks: u64,
}

impl<S: Side> Game<S> {
    /// Makes a running server, and connects clients that have been sent nothing yet.
    pub fn before_join(scene: Scene) -> Self {
        let (mut side, mut picks) = (S::new(), Rng::with_seed(1));
        let spawn = |_| side.spawn(random_unit(&mut picks));
        let mut ring: Vec<_> = (0..scene.entities).map(spawn).collect();
        picks.shuffle(&mut ring);
        let mut game = Self {
            side,
            scene,
            ring,
            view_starts: Vec::new(),
            new_views: Vec::new(),
            written: Vec::new(),
            picks,
            ticks: 0,
        };
        game.tick(Edits::default());
        for _ in 0..scene.clients {
            game.side.connect();
            if scene.sight != Sight::All {
                let start = game.picks.usize(..scene.entities);
                game.view_starts.push(start);
                game.new_views.push(View {
                    whole: game.stretch(start..start + VIEW),
                    entered: Vec::new(),
                    left: game.stretch(start + VIEW..start + scene.entities),
                });
            }
        }
        game
    }

    /// Makes a game whose clients have all that they see, and whose server has read that they do.
    pub fn joined(scene: Scene) -> Self {
        let mut game = Self::before_join(scene);
        game.join();
        game.tick(Edits::default());
        game
    }

    /// Runs ticks until the server holds nothing back. Returns their number and their bytes.
    pub fn join(&mut self) -> (usize, usize) {
        let (mut ticks, mut bytes) = (0, 0);
        while ticks == 0 || self.side.has_backlog() {
            assert!(ticks < 10_000, "the join does not end");
            self.serve();
            bytes += self.finish_tick();
            ticks += 1;
        }
        (ticks, bytes)
    }

    /// Runs a whole tick, and returns the bytes of the server's messages.
    pub fn tick(&mut self, edits: Edits) -> usize {
        self.edit(edits);
        self.serve();
        self.finish_tick()
    }

    /// Does the game's own part of a tick.
    pub fn edit(&mut self, edits: Edits) {
        self.ticks += 1;
        // The values do not depend on the size of the world, so worlds of two sizes can agree.
        let mut values = Rng::with_seed(self.ticks);
        if self.scene.sight == Sight::Moving {
            self.move_views();
        }
        for _ in 0..edits.despawns {
            let place = self.picks.usize(..self.ring.len());
            self.side.despawn(self.ring.swap_remove(place));
        }
        for _ in 0..edits.spawns {
            self.ring.push(self.side.spawn(random_unit(&mut values)));
        }
        let mut places = Vec::new();
        while places.len() < edits.writes {
            let place = self.picks.usize(..self.ring.len());
            if !places.contains(&place) {
                places.push(place);
            }
        }
        self.written = places.into_iter().map(|place| self.ring[place]).collect();
        for &entity in &self.written {
            self.side.write(entity, random_unit(&mut values).position);
        }
    }

    /// The server's tick, with any change of views.
    pub fn serve(&mut self) {
        for (client, view) in self.new_views.iter().enumerate() {
            self.side.show(client, view);
        }
        self.side.serve();
    }

    /// Does what follows `serve`, and returns the bytes of the server's messages.
    pub fn finish_tick(&mut self) -> usize {
        self.new_views.clear();
        let bytes = self.side.deliver();
        self.side.apply();
        self.side.acknowledge();
        bytes
    }

    /// Digests what the first and the last client hold of the entities that this tick wrote.
    pub fn digest(&self) -> u64 {
        assert!(!self.side.has_backlog(), "the tick left work undone");
        let units = self.watched().into_iter().flat_map(|client| {
            (self.written.iter()).filter_map(move |&entity| self.side.on_client(client, entity))
        });
        (units.flat_map(|unit| unit.position)).fold(0, |digest: u64, value| {
            (digest.wrapping_mul(31)).wrapping_add(value.to_bits().into())
        })
    }

    /// Panics unless the first and the last client have just what they see, with the server's values.
    pub fn check(&mut self) {
        for client in self.watched() {
            let seen = match self.view_starts.get(client) {
                Some(&start) => self.stretch(start..start + VIEW),
                None => self.ring.clone(),
            };
            assert_eq!(self.side.count_on_client(client), seen.len());
            for entity in seen {
                let unit = self.side.on_server(entity).expect("it is alive");
                assert_eq!(self.side.on_client(client, entity), Some(unit));
            }
        }
    }

    fn watched(&self) -> [usize; 2] {
        [0, self.scene.clients - 1]
    }

    fn move_views(&mut self) {
        for client in 0..self.view_starts.len() {
            let old = self.view_starts[client];
            let new = old + VIEW_STEP;
            self.view_starts[client] = new;
            self.new_views.push(View {
                whole: self.stretch(new..new + VIEW),
                entered: self.stretch(old + VIEW..new + VIEW),
                left: self.stretch(old..new),
            });
        }
    }

    fn stretch(&self, places: Range<usize>) -> Vec<S::Entity> {
        (places.map(|place| self.ring[place % self.ring.len()])).collect()
    }
}

fn random_unit(random: &mut Rng) -> Unit {
    Unit {
        position: [(); 3].map(|()| random.f32() * 1000.0),
        health: random.u32(..100),
    }
}
