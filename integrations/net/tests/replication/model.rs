//! Random games over bad links. The model is a copy of every entity at every tick.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pagemark::all::*;
use pagemark_net::Replica;
use pagemark_tests::for_each_seed;

use crate::game::*;
use crate::link::{Client, Link, Net};

/// The values that name no entity, which a client must have all from one tick.
#[derive(Clone, Debug, Default, PartialEq)]
struct Plain(
    Option<A>,
    Option<B>,
    Option<Text>,
    Option<NeedsB>,
    Option<usize>,
    bool,
);

fn plain(entity: EntityRef<'_>) -> Plain {
    Plain(
        entity.get().copied(),
        entity.get().copied(),
        entity.get().cloned(),
        entity.get().copied(),
        entity.get::<Names>().map(|names| names.0.len()),
        entity.contains::<Disabled>(),
    )
}

fn is_listed(entity: EntityRef<'_>) -> bool {
    let is_linked = entity.contains::<ChildOf>() || entity.contains::<SitsOn>();
    plain(entity) != Plain::default()
        || is_linked
        || entity.contains::<Children>()
        || entity.contains::<Seat>()
}

struct Moment {
    entities: BTreeMap<Entity, Plain>,
    points: Option<u32>,
}

#[derive(Default)]
struct Viewer {
    /// `None` shows all.
    view: Option<BTreeSet<Entity>>,
    /// The earliest tick that each of its entities, and the resource, can be at.
    reached: BTreeMap<Entity, usize>,
    points_reached: usize,
    /// The local id of each entity that has been shown in every tick since it arrived.
    stable: BTreeMap<Entity, Entity>,
}

struct Run {
    net: Net<Game>,
    rng: Rng,
    ids: Vec<Entity>,
    checkpoints: Vec<Checkpoint>,
    moments: Vec<Moment>,
    viewers: Vec<Viewer>,
}

impl Run {
    fn new(rng: Rng) -> Self {
        let nothing = |_| Viewer {
            view: Some(BTreeSet::new()),
            ..Viewer::default()
        };
        Self {
            net: Net::new(3),
            rng,
            ids: Vec::new(),
            checkpoints: Vec::new(),
            moments: vec![Moment {
                entities: BTreeMap::new(),
                points: None,
            }],
            viewers: (0..3).map(nothing).collect(),
        }
    }

    /// A recent id, which may be dead.
    fn pick(&mut self) -> Entity {
        let recent = &self.ids[self.ids.len().saturating_sub(24)..];
        self.rng
            .choice(recent)
            .copied()
            .unwrap_or(Entity::PLACEHOLDER)
    }

    fn edit(&mut self) {
        let (id, other, number) = (self.pick(), self.pick(), self.rng.u32(..));
        let (world, rng) = (&mut self.net.world, &mut self.rng);
        match rng.u32(..100) {
            0..8 => self.ids.push(world.spawn(A(number)).id()),
            8..10 => self.ids.push(world.spawn(Unlisted).id()),
            10..14 => world.insert_resource(Score {
                points: number,
                leader: Some(other),
            }),
            14 => _ = world.remove_resource::<Score>(),
            15 => self.checkpoints.push(world.checkpoint()),
            16 if !self.checkpoints.is_empty() => {
                // An error says that a later checkpoint or rewind has ended this one.
                let checkpoint = rng.choice(&self.checkpoints).copied().unwrap();
                _ = if rng.bool() {
                    world.rewind(checkpoint)
                } else {
                    world.seek(checkpoint)
                };
            }
            17 if rng.u32(..20) == 0 => {
                // So many losses make a feed start again.
                let crowd = Vec::from_iter(world.spawn_batch((0..1_100).map(A)));
                world.despawn_batch(crowd);
            }
            _ => {
                if let Ok(entity) = world.get_entity_mut(id) {
                    edit_entity(entity, other, number, rng);
                }
            }
        }
    }

    fn change_client(&mut self) {
        let index = self.rng.usize(..3);
        let id = index as u64;
        let choice = self.rng.u32(..40);
        match choice {
            0..4 => {
                self.net.replicator.show_all(id);
                self.viewers[index].view = None;
            }
            4..10 => {
                let shown = Vec::from_iter((0..self.rng.usize(..30)).map(|_| self.pick()));
                self.viewers[index].view = Some(shown.iter().copied().collect());
                self.net.replicator.show(id, shown);
            }
            10..13 => self
                .net
                .replicator
                .set_budget(id, [64, 200, 48_000][self.rng.usize(..3)]),
            13..17 => {
                let client = &mut self.net.clients[index];
                let link = if self.rng.bool() {
                    &mut client.up
                } else {
                    &mut client.down
                };
                link.loss = [0.0, 0.3, 1.0][self.rng.usize(..3)];
                (link.repeats, link.delay) = (self.rng.f32() / 2.0, self.rng.u32(..6));
            }
            17 => self.net.clients[index].is_busy ^= true,
            18 => {
                let client = &mut self.net.clients[index];
                (client.world, client.replica) = (World::new(), Replica::new());
                let view = self.viewers[index].view.take();
                self.viewers[index] = Viewer {
                    view,
                    ..Viewer::default()
                };
            }
            _ => {}
        }
    }

    fn tick(&mut self) {
        self.net.tick();
        let world = &self.net.world;
        self.moments.push(Moment {
            entities: world
                .iter_entities()
                .map(|entity| (entity.id(), plain(entity)))
                .collect(),
            points: world.get_resource::<Score>().map(|score| score.points),
        });
        for (client, viewer) in self.net.clients.iter().zip(&mut self.viewers) {
            check_never_goes_back(client, viewer, &self.moments);
        }
    }

    /// Mends the links, lets the server stand still, and compares.
    fn settle_and_check(&mut self) {
        for client in &mut self.net.clients {
            for Link { loss, delay, .. } in [&mut client.up, &mut client.down] {
                (*loss, *delay) = (0.0, 0);
            }
            client.is_busy = false;
        }
        self.tick();
        self.net.settle();
        self.tick();
        for (client, viewer) in self.net.clients.iter().zip(&mut self.viewers) {
            let shown = shown_to(viewer, &self.net.world);
            check_equal(&self.net.world, &shown, client);
        }
    }
}

fn edit_entity(mut entity: EntityWorldMut<'_>, other: Entity, number: u32, rng: &mut Rng) {
    let can_link = other != entity.id() && entity.world().get_entity(other).is_ok();
    match rng.u32(..32) {
        0..6 => _ = entity.get_mut::<A>().map(|mut a| a.0 = number),
        6 => _ = entity.insert(A(number)),
        7 => _ = entity.remove::<A>(),
        8 => _ = entity.insert(B(number)),
        9 => _ = entity.remove::<B>(),
        10 => _ = entity.insert(Text("x".repeat(rng.usize(..150)))),
        11 => _ = entity.remove::<(Text, NeedsB)>(),
        12 => _ = entity.insert(NeedsB(number)),
        13 => _ = entity.insert(Names(vec![other; rng.usize(..3)])),
        14 => _ = entity.remove::<(Names, Disabled)>(),
        15 => _ = entity.insert(Disabled),
        16..22 if can_link => _ = entity.insert(ChildOf(other)),
        22 => _ = entity.remove::<ChildOf>(),
        23..25 => {
            _ = entity
                .get_mut::<Children>()
                .map(|mut list| list.sort_by_cached_key(|_| rng.u8(..)))
        }
        25..28 if can_link => {
            _ = entity.insert(SitsOn {
                seat: other,
                weight: number,
            })
        }
        28 => _ = entity.get_mut::<Seat>().map(|mut seat| seat.wear = number),
        29 => _ = entity.clear(),
        30 => entity.despawn(),
        _ => {}
    }
}

fn shown_to(viewer: &Viewer, server: &World) -> BTreeSet<Entity> {
    let is_shown = |entity: &EntityRef<'_>| match &viewer.view {
        Some(view) => view.contains(&entity.id()),
        None => is_listed(*entity),
    };
    server
        .iter_entities()
        .filter(is_shown)
        .map(|entity| entity.id())
        .collect()
}

fn check_never_goes_back(client: &Client<Game>, viewer: &mut Viewer, moments: &[Moment]) {
    for entity in client.world.iter_entities() {
        let remote = client.replica.remote(entity.id()).unwrap();
        assert_eq!(client.local(remote), entity.id());
        let (has, reached) = (plain(entity), viewer.reached.entry(remote).or_default());
        let later = moments[*reached..]
            .iter()
            .position(|moment| moment.entities.get(&remote) == Some(&has));
        *reached +=
            later.unwrap_or_else(|| panic!("{remote} was never {has:?} from tick {reached} on"));
    }
    let points = client
        .world
        .get_resource::<Score>()
        .map(|score| score.points);
    let later = moments[viewer.points_reached..]
        .iter()
        .position(|moment| moment.points == points);
    viewer.points_reached += later.expect("the resource went back");
}

fn check_equal(server: &World, shown: &BTreeSet<Entity>, client: &Client<Game>) {
    // What an id on each side stands for, if it is shown.
    let theirs = |local: Entity| client.replica.remote(local);
    let ours = |remote: Entity| shown.contains(&remote).then_some(remote);
    let has = client
        .world
        .iter_entities()
        .map(|entity| theirs(entity.id()).unwrap());
    assert_eq!(&BTreeSet::from_iter(has), shown);

    let links = |entity: EntityRef<'_>, name: &dyn Fn(Entity) -> Option<Entity>| {
        let names = entity
            .get::<Names>()
            .map(|names| Vec::from_iter(names.0.iter().map(|&id| name(id))));
        let children = entity
            .get::<Children>()
            .into_iter()
            .flat_map(|list| list.to_vec());
        (
            names,
            entity.get::<ChildOf>().and_then(|link| name(link.0)),
            Vec::from_iter(children.filter_map(name)),
            entity
                .get::<SitsOn>()
                .and_then(|link| Some((name(link.seat)?, link.weight))),
            entity
                .get::<Seat>()
                .and_then(|seat| Some((name(seat.iter().next()?)?, seat.wear))),
        )
    };
    for &remote in shown {
        let (original, copy) = (
            server.entity(remote),
            client.world.entity(client.local(remote)),
        );
        assert_eq!(plain(copy), plain(original), "{remote}");
        assert_eq!(links(copy, &theirs), links(original, &ours), "{remote}");
    }
    let score = |world: &World, name: &dyn Fn(Entity) -> Option<Entity>| {
        world
            .get_resource::<Score>()
            .map(|score| (score.points, score.leader.and_then(name)))
    };
    assert_eq!(score(&client.world, &theirs), score(server, &ours));
}

#[test]
fn clients_follow_a_random_game_over_bad_links() {
    for_each_seed(8, |rng| {
        let mut run = Run::new(rng);
        for _ in 0..3 {
            for _ in 0..50 {
                (0..run.rng.usize(..16)).for_each(|_| run.edit());
                run.change_client();
                run.tick();
            }
            run.settle_and_check();
        }
    });
}

#[test]
fn a_client_that_keeps_up_is_right_after_every_tick_and_keeps_its_ids() {
    for_each_seed(5, |rng| {
        let mut run = Run::new(rng);
        run.net.replicator.show_all(0);
        run.viewers[0].view = None;
        for _ in 0..80 {
            (0..run.rng.usize(..16)).for_each(|_| run.edit());
            let view = BTreeSet::from_iter((0..40).map(|_| run.pick()));
            run.net.replicator.show(1, view.iter().copied());
            run.viewers[1].view = Some(view);
            run.net.tick();
            for (client, viewer) in run.net.clients.iter().zip(&mut run.viewers) {
                let shown = shown_to(viewer, &run.net.world);
                check_equal(&run.net.world, &shown, client);
                viewer.stable.retain(|remote, _| shown.contains(remote));
                for remote in shown {
                    let local = client.local(remote);
                    assert_eq!(*viewer.stable.entry(remote).or_insert(local), local);
                }
            }
        }
    });
}
