//! Edits that a system queues.

use pagemark_workloads::{Edit, Job, Op, job};

use super::Extra;
use super::ecs::*;
use super::everyday::Bodies;

#[derive(Resource, Default)]
struct Listed(Vec<Entity>);

pub fn jobs(world: &mut World, op: Op) -> Option<Job<Bodies>> {
    if op != Op::Commands {
        return None;
    }
    world.init_resource::<Listed>();
    let system = world.register_system(queue_edits);
    job(move |Bodies(world), entities| {
        entities.clone_into(&mut world.resource_mut::<Listed>().0);
        world.run_system(system).expect("it is registered");
        0
    })
}

fn queue_edits(listed: Res<Listed>, mut commands: Commands) {
    for (place, &entity) in listed.0.iter().enumerate() {
        let mut entity = commands.entity(entity);
        match Edit::at(place) {
            Edit::Insert => _ = entity.insert(Extra::<0>::default()),
            Edit::Remove => _ = entity.remove::<Extra<0>>(),
            Edit::Despawn => entity.despawn(),
        }
    }
}
