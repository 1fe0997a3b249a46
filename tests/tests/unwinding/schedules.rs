//! Systems, conditions, commands, messages and `Local`s, on one thread and on two.

use crate::{
    fuse::{self, burn, burning},
    probe::*,
    stage::*,
};
use pagemark::{Threading, prelude::*};

for_each_layout!(ordinary rewindable stored_systems);

fn condition<L: Layout>(_: Index<Kept<L>, (), ByValue>) -> bool {
    burn();
    true
}

fn spawner<L: Layout>(mut commands: Commands, _: Local<Probe<L>>) {
    let entity = commands.spawn(Plain::<L>::new(4)).id();
    burn();
    commands
        .entity(entity)
        .try_insert((Kept::<L>::new(4), Plain::<L>::new(5)));
    commands.spawn_batch(burning([6]).map(Sparse::<L>::new));
    commands.insert_resource(Shared::<L>::new(7));
    let probe = Probe::<L>::new(8);
    commands.queue(move |_: &mut World| drop(probe));
}

fn writer<L: Layout>(
    mut sparse: Query<(Entity, &mut Sparse<L>)>,
    mut letters: MessageWriter<Letter<L>>,
    mut commands: Commands,
) {
    let (entity, mut first) = sparse.iter_mut().next().unwrap();
    *first = Sparse::new(9);
    letters.write_batch(burning(0..2).map(|number| Letter(Probe::new(number))));
    commands.spawn_empty().despawn();
    commands.entity(entity).remove::<(Plain<L>, Released<L>)>();
}

fn reader<L: Layout>(mut letters: MessageReader<Letter<L>>) {
    letters.read().for_each(|letter| drop(letter.0.clone()));
}

fn exclusive(world: &mut World) {
    world.spawn_empty();
    burn();
}

fn run_schedule<L: Layout>(new: fn() -> Schedule, setting: Setting) {
    for threading in [Threading::Never, Threading::Always] {
        let stage = || {
            let mut schedule = new();
            let beside = (
                spawner::<L>.run_if(condition::<L>),
                writer::<L>,
                reader::<L>,
            );
            schedule
                .set_threading(threading)
                .add_systems((beside, exclusive));
            (Stage::<L>::new(setting), schedule)
        };
        let frame = |(stage, schedule): &mut (Stage<L>, Schedule)| {
            schedule.run(&mut stage.world);
            stage.world.wait_reclaimed();
        };
        fuse::at_every_call(stage, frame, |mut both, blown| {
            let count = |stage: &Stage<L>| restored::<L>(&stage.world).0.len();
            let before = count(&both.0);
            frame(&mut both);
            assert_eq!(count(&both.0), before + 3, "the next run is whole");
            both.0.finish(blown);
        });
    }
}

fn ordinary<L: Layout>() {
    run_schedule::<L>(Schedule::default, Setting::Readers);
}

fn rewindable<L: Layout>() {
    run_schedule::<L>(Schedule::rewindable, Setting::ReadersAndHistory);
}

fn stored_systems<L: Layout>() {
    let run = |it: &mut Stage<L>| {
        it.world.run_system_cached(spawner::<L>).unwrap();
        let id = it.world.register_system(spawner::<L>);
        it.world.run_system(id).unwrap();
        it.world.unregister_system(id).unwrap();
        it.world.wait_reclaimed();
    };
    let stage = || Stage::new(Setting::ReadersAndHistory);
    fuse::at_every_call(stage, run, |mut stage, blown| {
        run(&mut stage);
        stage.finish(blown);
    });
}
