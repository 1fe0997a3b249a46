//! Random edits, by every way in which a key or a filter's answer can change.

use fastrand::Rng;
use pagemark::{__private::skip_ticks, prelude::*};

use super::{Alive, Hidden, Level, Name, Unit};

pub struct Editor {
    pub world: World,
    pub random: Rng,
    /// Dead and undone ones too.
    ids: Vec<Entity>,
    checkpoints: Vec<Checkpoint>,
}

/// Whole numbers, so that distances often tie or equal a radius.
pub fn point(random: &mut Rng) -> [f32; 2] {
    [(); 2].map(|()| match random.u8(..40) {
        0 => random
            .choice([f32::NAN, f32::INFINITY, 1e30, -5e4])
            .unwrap(),
        _ => f32::from(random.i8(-20..20)),
    })
}

fn unit(random: &mut Rng) -> Unit {
    Unit {
        team: random.u8(..4),
        score: random.i32(-8..8),
        at: point(random),
        hp: 0,
    }
}

fn name(random: &mut Rng) -> Name {
    Name(random.char('a'..='z').into())
}

impl Editor {
    pub fn new(mut random: Rng, population: usize) -> Self {
        let mut world = World::new();
        let crowd = (0..population).map(|_| (unit(&mut random), Level(1), Alive));
        Self {
            ids: world.spawn_batch(crowd).collect(),
            world,
            random,
            checkpoints: Vec::new(),
        }
    }

    pub fn step(&mut self) {
        let entity = self.ids[self.random.usize(..self.ids.len())];
        match self.random.u8(..20) {
            0..2 => self.spawn(),
            2..8 => self.edit(entity),
            8..14 => self.write(entity),
            14..16 => self.run_system(entity),
            16..19 => self.travel(),
            _ => self.pass_time(),
        }
    }

    fn spawn(&mut self) {
        let Self { world, random, .. } = self;
        match random.u8(..3) {
            0 => self.ids.push(world.spawn(unit(random)).id()),
            1 => self.ids.push(world.spawn((name(random), Hidden)).id()),
            _ => {
                let batch = (0..3).map(|_| (unit(random), name(random), Level(2)));
                self.ids.extend(world.spawn_batch(batch));
            }
        }
    }

    fn edit(&mut self, entity: Entity) {
        let random = &mut self.random;
        let Ok(mut entity) = self.world.get_entity_mut(entity) else {
            return;
        };
        match random.u8(..11) {
            0 => entity.despawn(),
            1 => _ = entity.insert(unit(random)),
            2 => _ = entity.insert((name(random), Level(random.u8(..4)))),
            3 | 4 => _ = entity.insert(Alive),
            5 => _ = entity.insert(Hidden),
            6 => _ = entity.remove::<Alive>(),
            7 => _ = entity.remove::<Hidden>(),
            8 => _ = entity.remove::<(Name, Level)>(),
            9 => _ = entity.remove::<Unit>(),
            _ => _ = entity.take::<Unit>(),
        }
    }

    fn write(&mut self, entity: Entity) {
        let Self { world, random, .. } = self;
        if let Some(mut value) = world.get_mut::<Unit>(entity) {
            match random.u8(..6) {
                0 => *value = unit(random),
                1 => *value.fields().team() = random.u8(..4),
                2 => *value.fields().at() = point(random),
                3 => value.at[0] += 1.0,
                4 => value.hp += 1,
                _ => {}
            }
        }
        if let Some(mut value) = world.get_mut::<Name>(entity) {
            value.set_if_neq(name(random));
        }
        if let Some(mut value) = world.get_mut::<Level>(entity) {
            value.0 = random.u8(..4);
        }
    }

    fn run_system(&mut self, entity: Entity) {
        fn in_parallel(mut units: Query<&mut Unit>) {
            units.par_iter_mut().for_each(|mut unit| {
                if unit.score % 3 == 0 {
                    unit.team = (unit.team + 1) % 4;
                }
            });
        }

        fn beside_the_index(index: Index<Unit>, mut units: Query<&mut Unit>) {
            for entity in index.by_score().range(6..).chain(index.by_team().get(&0)) {
                let mut unit = units.get_mut(entity).unwrap();
                unit.score = (unit.score + 9) % 16 - 8;
            }
        }

        let value = unit(&mut self.random);
        let by_command = move |mut commands: Commands| {
            commands.entity(entity).try_insert((value.clone(), Alive));
            commands.spawn(value.clone());
        };
        let world = &mut self.world;
        match self.random.u8(..3) {
            0 => world.run_system_cached(in_parallel).unwrap(),
            1 => world.run_system_cached(beside_the_index).unwrap(),
            _ => Schedule::default().add_systems(by_command).run(world),
        }
    }

    fn travel(&mut self) {
        let count = self.checkpoints.len();
        match self.random.u8(..8) {
            0..4 if count != 0 => {
                let place = self.random.usize(count.saturating_sub(3)..count);
                self.world.rewind(self.checkpoints[place]).unwrap();
                self.checkpoints.truncate(place + 1);
            }
            4 if self.random.bool() => {
                self.world.forget_all();
                self.checkpoints.clear();
            }
            _ => self.checkpoints.push(self.world.checkpoint()),
        }
    }

    fn pass_time(&mut self) {
        match self.random.u8(..4) {
            0 => self.world.clear_trackers(),
            1 => skip_ticks(&mut self.world, 1 << 40),
            _ => crate::upkeep::go_to_last_stamp(&mut self.world, self.random.u64(..3)),
        }
    }
}
