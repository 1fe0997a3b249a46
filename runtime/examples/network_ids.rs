//! A client that mirrors a server's objects, which messages name by network id.
//!
//! No map from ids to entities is kept by hand: `#[index]` is that map, and it follows spawns,
//! despawns and a change of id.

use pagemark::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[index]
struct NetId(u64);

#[derive(Component)]
struct Player {
    name: &'static str,
    #[index(ordered)]
    score: u32,
}

#[derive(Message)]
struct Joined(NetId, &'static str);

#[derive(Message)]
enum Update {
    Scored(NetId, u32),
    Reconnected { old: NetId, new: NetId },
    Left(NetId),
}

fn admit(mut joins: MessageReader<Joined>, ids: Index<NetId>, mut commands: Commands) {
    for &Joined(id, name) in joins.read() {
        // The network may repeat a message of an earlier frame.
        if ids.get(&id).len() == 0 {
            commands.spawn((id, Player { name, score: 0 }));
        }
    }
}

fn apply(
    mut updates: MessageReader<Update>,
    ids: Index<NetId>,
    mut players: Query<(&mut NetId, &mut Player)>,
    mut commands: Commands,
) -> Result {
    for update in updates.read() {
        let (Update::Scored(id, _) | Update::Reconnected { old: id, .. } | Update::Left(id)) =
            update;
        let entity = match ids.single(id) {
            Ok(entity) => entity,
            Err(error) => {
                println!("dropped an update for {id:?}: {error}");
                continue;
            }
        };
        match *update {
            Update::Scored(_, points) => players.get_mut(entity)?.1.score += points,
            Update::Reconnected { new, .. } => *players.get_mut(entity)?.0 = new,
            Update::Left(_) => commands.entity(entity).despawn(),
        }
    }
    Ok(())
}

fn leaders(index: Index<Player>, players: Query<&Player>) -> Vec<(&'static str, u32)> {
    let best = players.iter_many(index.by_score().range(..).rev().take(3));
    best.unwrapped()
        .map(|player| (player.name, player.score))
        .collect()
}

fn main() -> Result {
    use Update::{Left, Reconnected, Scored};

    let [ada, bo, cy, di, bo_again] = [71, 12, 9_004, 33, 580].map(NetId);
    let frames = [
        (
            vec![Joined(ada, "Ada"), Joined(bo, "Bo"), Joined(cy, "Cy")],
            vec![Scored(ada, 5), Scored(cy, 9), Scored(bo, 1)],
        ),
        (
            vec![Joined(ada, "Ada"), Joined(di, "Di")],
            vec![
                Reconnected {
                    old: bo,
                    new: bo_again,
                },
                Left(cy),
            ],
        ),
        (
            vec![],
            vec![Scored(cy, 4), Scored(bo_again, 7), Scored(di, 2)],
        ),
    ];

    let (mut world, mut schedule) = (World::new(), Schedule::default());
    schedule.add_systems((admit, apply).chain());
    for (joins, updates) in frames {
        joins
            .into_iter()
            .for_each(|join| _ = world.write_message(join));
        updates
            .into_iter()
            .for_each(|update| _ = world.write_message(update));
        schedule.run(&mut world);
        println!("leaders: {:?}", world.run_system_cached(leaders)?);
        world.clear_trackers();
    }
    assert_eq!(
        world.run_system_cached(leaders)?,
        [("Bo", 8), ("Ada", 5), ("Di", 2)]
    );
    Ok(())
}
