//! A convoy drives past a camera in a headless Bevy app. Only the lorries in view, and their lamps, exist in Bevy.

use bevy_app::{App, PostUpdate, Startup};
use bevy_ecs::prelude::*;
use bevy_transform::{TransformPlugin, components::*};
use pagemark_bevy::{PagemarkPlugin, PagemarkSystems, Simulation, Twin, Twins};

/// The simulation, which knows nothing of Bevy.
mod road {
    use pagemark::all::*;

    #[derive(Component)]
    pub struct Lorry {
        #[index(ordered)]
        pub metre: i32,
    }

    #[derive(Component)]
    #[component(change = "indexed")]
    pub struct Lamp {
        pub height: f32,
    }

    #[derive(Component, Clone)]
    #[component(transient)]
    pub struct InView;

    pub type Seen = With<InView>;

    #[derive(Message)]
    pub struct Advance(pub i32);

    pub fn populate(world: &mut World) {
        for metre in (0..10_000).step_by(10) {
            world.spawn((Lorry { metre }, children![Lamp { height: 3.0 }]));
        }
    }

    pub fn schedule() -> Schedule {
        let mut schedule = Schedule::default();
        schedule.add_systems(drive);
        schedule
    }

    fn drive(mut orders: MessageReader<Advance>, mut lorries: Query<&mut Lorry>) {
        for Advance(metres) in orders.read() {
            lorries.iter_mut().for_each(|mut it| it.metre += metres);
        }
    }

    /// Marks the lorries on this stretch, and no others. `shown` is what the last call marked.
    pub fn show(world: &mut World, stretch: std::ops::Range<i32>, shown: &mut EntityHashSet) {
        let now = EntityHashSet::from_iter(world.index::<Lorry>().by_metre().range(stretch));
        for &lorry in shown.difference(&now) {
            world
                .entity_mut(lorry)
                .remove_recursive::<Children, InView>();
        }
        for &lorry in now.difference(shown) {
            world.entity_mut(lorry).insert_recursive::<Children>(InView);
        }
        *shown = now;
    }
}

#[derive(Message)]
struct Accelerator(i32);

#[derive(Component)]
struct Light;

fn populate(mut simulation: ResMut<Simulation>) {
    road::populate(&mut simulation);
}

fn cull(mut simulation: ResMut<Simulation>, mut shown: Local<pagemark::all::EntityHashSet>) {
    road::show(&mut simulation, 500..530, &mut shown);
}

fn lights(app: &mut App) -> Vec<[f32; 3]> {
    let mut lights = (app.world_mut()).query_filtered::<&GlobalTransform, With<Light>>();
    let mut places = Vec::from_iter(lights.iter(app.world()).map(|it| it.translation().into()));
    places.sort_by(|a: &[f32; 3], b| a[0].total_cmp(&b[0]));
    places
}

fn main() {
    let plugin = PagemarkPlugin::<road::Seen>::new(road::schedule)
        .convert(|lorry: &road::Lorry| Transform::from_xyz(lorry.metre as f32, 0.0, 0.0))
        .convert(|lamp: &road::Lamp| (Light, Transform::from_xyz(0.0, lamp.height, 0.0)))
        .input(|pedal: &Accelerator| road::Advance(pedal.0));
    let mut app = App::new();
    app.add_plugins((TransformPlugin, plugin))
        .add_systems(Startup, populate)
        .add_systems(PostUpdate, cull.before(PagemarkSystems::Sync));

    app.update();
    assert_eq!(
        lights(&mut app),
        [500.0, 510.0, 520.0].map(|x| [x, 3.0, 0.0])
    );

    app.world_mut().write_message(Accelerator(14));
    app.update();
    assert_eq!(
        lights(&mut app),
        [504.0, 514.0, 524.0].map(|x| [x, 3.0, 0.0])
    );

    let mut twins = app.world_mut().query::<(Entity, &Twin)>();
    for (entity, twin) in twins.iter(app.world()) {
        assert_eq!(
            app.world().resource::<Twins>().get(twin.source()),
            Some(entity)
        );
    }
    let entities = app.world().resource::<Simulation>().entity_count();
    println!(
        "{} of {entities} entities have twins",
        twins.iter(app.world()).count()
    );
}
