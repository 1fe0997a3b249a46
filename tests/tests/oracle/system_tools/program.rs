//! The program. It names its ECS only through `super::prelude`.

use super::prelude::*;

#[derive(Component)]
struct Level(u32);

#[derive(Resource)]
struct Bonus(u32);

#[derive(Message)]
struct Hit(u32);

#[derive(Resource, Default)]
struct Log(Vec<String>);

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Pipes,
    Conditions,
    Messages,
    Missing,
}

type Changes = Query<'static, 'static, &'static Level, Changed<Level>>;

#[derive(Resource)]
struct Kept(SystemState<(Changes, Res<'static, Bonus>)>);

fn log(In(line): In<String>, mut log: ResMut<Log>) {
    log.0.push(line);
}

fn raise_odd(mut levels: Query<&mut Level>, mut commands: Commands) -> usize {
    let changed = levels.iter_mut().filter(|level| level.is_changed()).count();
    (levels.iter_mut().filter(|level| level.0 % 2 == 1)).for_each(|mut level| level.0 += 3);
    commands.spawn(Level(changed as u32));
    changed
}

fn raise_thirds(
    In(first): In<usize>,
    mut levels: Query<&mut Level>,
    bonus: If<Res<Bonus>>,
) -> String {
    let changed = levels.iter_mut().filter(|level| level.is_changed()).count();
    (levels.iter_mut().filter(|level| level.0 % 3 == 0)).for_each(|mut level| level.0 += bonus.0.0);
    format!("changed {first} and {changed} of {}", levels.iter().count())
}

fn count(levels: Query<&Level>) -> usize {
    levels.iter().count()
}

fn parse(bonus: Option<Res<Bonus>>) -> Result<u32> {
    Ok(bonus.map_or(String::new(), |it| it.0.to_string()).parse()?)
}

fn every(period: u32) -> impl SystemCondition<()> {
    IntoSystem::into_system(move |mut checks: Local<u32>| {
        *checks += 1;
        checks.is_multiple_of(period)
    })
}

fn exclusive(world: &mut World, state: &mut SystemState<(Commands, Query<&Level, Added<Level>>)>) {
    let (mut commands, added) = state.get_mut(world).unwrap();
    commands.run_system_cached_with(log, format!("added {}", added.iter().count()));
    commands.spawn(Level(9));
    state.apply(world);
}

fn add_schedules(world: &mut World) {
    let mut pipes = Schedule::new(Phase::Pipes);
    let total = count.map(|count| format!("{count} after")).pipe(log);
    pipes.add_systems((raise_odd.pipe(raise_thirds).pipe(log), total).chain());
    world.add_schedule(pipes);

    let spend = |mut commands: Commands| commands.remove_resource::<Bonus>();
    let say = |line: &'static str| move |mut log: ResMut<Log>| log.0.push(line.into());
    let mut conditions = Schedule::new(Phase::Conditions);
    conditions.add_systems(
        (
            (
                say("before"),
                spend.run_if(every(2)),
                ApplyDeferred,
                say("after"),
            )
                .chain()
                .distributive_run_if(resource_exists::<Bonus>),
            exclusive.run_if(count.pipe(|In(count): In<usize>| count % 2 == 0)),
            parse
                .pipe(|In(parsed): In<Result<u32>>| format!("{:?}", parsed.ok()))
                .pipe(log),
        )
            .chain(),
    );
    world.add_schedule(conditions);

    world.add_schedule(Schedule::new(Phase::Messages));
    let double = |mut hits: MessageMutator<Hit>| {
        hits.read().take(2).for_each(|hit| hit.0 *= 2);
        format!("{} left", hits.len())
    };
    let read = |mut hits: MessageReader<Hit>| {
        format!("{:?}", Vec::from_iter(hits.read().map(|hit| hit.0)))
    };
    world.schedule_scope(Phase::Messages, |_, schedule| {
        schedule.add_systems((double.pipe(log), read.pipe(log)).chain());
    });
}

/// Takes random steps, and returns what they observed.
pub fn run(mut rng: fastrand::Rng) -> Vec<String> {
    let mut world = World::new();
    world.init_resource::<Log>();
    world.init_resource::<Messages<Hit>>();
    add_schedules(&mut world);
    let kept = Kept(SystemState::new(&mut world));
    world.insert_resource(kept);
    let logger = world.register_system(log);
    let mut cursor = MessageCursor::<Hit>::default();
    let phases = [
        Phase::Pipes,
        Phase::Conditions,
        Phase::Messages,
        Phase::Missing,
    ];
    for step in 0..60 {
        let phase = rng.choice(&phases).unwrap().clone();
        let line = match rng.u8(..12) {
            0 => format!("{}", world.spawn(Level(step)).contains::<Level>()),
            1 => format!("{:?}", world.insert_resource(Bonus(step))),
            2 | 3 => format!("{}", world.write_message(Hit(step)).is_some()),
            4 => world.resource_scope(|world, mut kept: Mut<Kept>| match kept.0.get(world) {
                Ok((levels, bonus)) => format!("{} {}", levels.iter().count(), bonus.is_changed()),
                Err(error) => format!("skipped: {}", error.skipped),
            }),
            5 => {
                let mut messages = world.resource_mut::<Messages<Hit>>();
                format!("{:?}", Vec::from_iter(messages.drain().map(|hit| hit.0)))
            }
            6 => {
                let messages = world.resource::<Messages<Hit>>();
                let counts = (cursor.len(messages), cursor.missed_messages(messages));
                format!(
                    "{counts:?} {:?}",
                    Vec::from_iter(cursor.read(messages).map(|hit| hit.0))
                )
            }
            7 => {
                let mut state = SystemState::<Commands>::new(&mut world);
                let mut commands = state.get_mut(&mut world).unwrap();
                commands.run_system_with(logger, "first".into());
                commands.run_schedule(phase);
                commands.run_system_cached(count.map(|count| count.to_string()).pipe(log));
                state.apply(&mut world);
                String::new()
            }
            _ => format!("{}", world.try_run_schedule(phase).is_ok()),
        };
        world.resource_mut::<Log>().0.push(line);
    }
    world.remove_resource::<Log>().unwrap().0
}
