//! Random edits, rewinds, seeks and loads. After each frame, Bevy's world is compared with a plain walk of pagemark's.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use fastrand::Rng;
use pagemark::all as pm;
use pagemark_bevy::Twin;
use pagemark_tests::for_each_seed;

use crate::game::*;

/// What Bevy code has hung on a twin. It must last exactly as long as the twin should.
struct Decoration {
    twin: Entity,
    own_child: Entity,
}

struct Model {
    game: Game,
    rng: Rng,
    checkpoints: Vec<pm::Checkpoint>,
    spawns: u32,
    /// By the `Name` of the source, which tells apart the owners of one id.
    decorations: HashMap<String, Decoration>,
}

impl Model {
    fn entities(&mut self) -> Vec<pm::Entity> {
        self.game.sim().iter_entities().map(|it| it.id()).collect()
    }

    fn name(&mut self, source: pm::Entity) -> String {
        let name = self.game.sim().get::<pm::Name>(source);
        name.unwrap().as_str().to_owned()
    }

    fn parent(&mut self, child: pm::Entity) -> Option<pm::Entity> {
        (self.game.sim().get::<pm::ChildOf>(child)).map(pm::ChildOf::parent)
    }

    fn passes(&mut self, source: pm::Entity) -> bool {
        let source = self.game.sim().entity(source);
        source.contains::<InView>() && !source.contains::<pm::Disabled>()
    }

    fn spawn(&mut self) -> pm::Entity {
        self.spawns += 1;
        let name = pm::Name::new(self.spawns.to_string());
        let place = Place(self.rng.u8(..).into());
        let source = self.game.sim().spawn((name, place)).id();
        if self.rng.u8(..4) > 0 {
            self.game.show(source);
        }
        source
    }

    fn edit(&mut self) {
        let entities = self.entities();
        let (Some(&one), Some(&other)) = (self.rng.choice(&entities), self.rng.choice(&entities))
        else {
            self.spawn();
            return;
        };
        let (kind, number) = (self.rng.u8(..24), self.rng.u8(..));
        let sim = self.game.sim();
        match kind {
            0 => _ = self.spawn(),
            1..=3 => {
                let child = self.spawn();
                (self.game.sim().entity_mut(one)).insert_child(usize::from(number % 3), child);
            }
            4 => _ = sim.despawn(one),
            5..=7 => self.game.show(one),
            8 | 9 => self.game.hide(one),
            10 => sim.get_mut::<Place>(one).unwrap().0 = number.into(),
            11 => _ = sim.entity_mut(one).insert(Colour(number.into())),
            12 => _ = sim.entity_mut(one).remove::<Colour>(),
            // pagemark drops a link that would close a cycle.
            13 | 14 => _ = sim.entity_mut(one).insert(pm::ChildOf(other)),
            15 => _ = sim.entity_mut(one).remove::<pm::ChildOf>(),
            16 => {
                if let Some(parent) = self.parent(one) {
                    (self.game.sim().entity_mut(one).remove::<pm::ChildOf>()).add_child(parent);
                }
            }
            17 => {
                if let Some(mut children) = sim.get_mut::<pm::Children>(one) {
                    children.sort_by_cached_key(|_| self.rng.u8(..));
                }
            }
            18 if number < 80 => _ = sim.entity_mut(one).insert(pm::Disabled),
            18 => _ = sim.entity_mut(one).remove::<pm::Disabled>(),
            19 | 20 => self.checkpoints.push(sim.checkpoint()),
            21 | 22 => self.travel(number < 80),
            _ if number < 30 => self.load(),
            _ => self.despawn_twin(one),
        }
    }

    fn travel(&mut self, rewinds: bool) {
        while !self.checkpoints.is_empty() {
            let oldest = self.checkpoints.len().saturating_sub(4);
            let pick = self.rng.usize(oldest..self.checkpoints.len());
            let (sim, checkpoint) = (self.game.sim(), self.checkpoints[pick]);
            let result = if rewinds {
                sim.rewind(checkpoint)
            } else {
                sim.seek(checkpoint)
            };
            if result.is_ok() {
                break;
            }
            self.checkpoints.remove(pick);
        }
        // As a game would, since an entity that comes back has lost its transient marker.
        if self.rng.bool() {
            self.show_all();
        }
    }

    fn show_all(&mut self) {
        self.entities()
            .into_iter()
            .for_each(|it| self.game.show(it));
    }

    fn load(&mut self) {
        *self.game.sim() = self.game.save_and_load();
        self.show_all();
        self.checkpoints.clear();
        self.decorations.clear();
    }

    fn despawn_twin(&mut self, source: pm::Entity) {
        if let Some(twin) = self.game.try_twin(source) {
            self.game.bevy().despawn(twin);
            (self.decorations).retain(|_, it| self.game.is_alive(it.twin));
        }
    }

    /// An entity that dies and is brought back between two syncs gets a new twin.
    fn note_deaths(&mut self) {
        let living = Vec::from_iter(self.entities().into_iter().map(|it| self.name(it)));
        self.decorations.retain(|name, _| living.contains(name));
    }

    fn check(&mut self) {
        let mut earlier = std::mem::take(&mut self.decorations);
        for source in self.entities() {
            if !self.passes(source) {
                assert_eq!(self.game.try_twin(source), None);
                continue;
            }
            let (name, twin) = (self.name(source), self.game.twin(source));
            let decoration = match earlier.remove(&name) {
                Some(decoration) => decoration,
                None => {
                    assert_eq!(
                        self.game.get::<Sticker>(source),
                        None,
                        "{name} has an old twin"
                    );
                    self.game.edit_twin(source).insert(Sticker(0));
                    let own_child = self.game.bevy().spawn((Sticker(1), ChildOf(twin))).id();
                    Decoration { twin, own_child }
                }
            };
            assert_eq!(decoration.twin, twin, "{name} has lost its twin");
            self.check_twin(source, decoration.own_child);
            self.decorations.insert(name, decoration);
        }
        assert_eq!(self.game.count::<Twin>(), self.decorations.len());
        assert_eq!(self.game.count::<Sticker>(), 2 * self.decorations.len());
    }

    fn check_twin(&mut self, source: pm::Entity, own_child: Entity) {
        assert_eq!(self.game.get::<Twin>(source).unwrap().source(), source);
        let paint = self.game.sim().get::<Colour>(source).map(|it| Paint(it.0));
        assert_eq!(self.game.get(source), paint.as_ref());

        let parent = self.parent(source).and_then(|it| self.game.try_twin(it));
        assert_eq!(self.game.parent(source), parent);
        let list =
            (self.game.sim().get::<pm::Children>(source)).map_or(Vec::new(), |it| it.to_vec());
        let (own, twins): (Vec<_>, Vec<_>) =
            (self.game.children(source).into_iter()).partition(|&it| it == own_child);
        assert_eq!(own, [own_child]);
        assert_eq!(
            twins,
            Vec::from_iter(list.iter().filter_map(|&it| self.game.try_twin(it)))
        );

        let (mut sum, mut next) = (0.0, Some(source));
        while let Some(node) = next.filter(|&it| self.passes(it)) {
            sum += self.game.sim().get::<Place>(node).unwrap().0;
            next = self.parent(node);
        }
        assert_eq!(self.game.global_x(source), sum);
    }
}

#[test]
fn the_twins_agree_with_a_plain_walk() {
    for_each_seed(6, |rng| {
        let mut model = Model {
            game: Game::new(),
            rng,
            checkpoints: Vec::new(),
            spawns: 0,
            decorations: HashMap::new(),
        };
        for _ in 0..60 {
            for _ in 0..model.rng.u8(..12) {
                model.edit();
                model.note_deaths();
            }
            model.game.update();
            model.check();
        }
    });
}
