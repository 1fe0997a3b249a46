//! Prints the target table of observers.

use std::process::ExitCode;

use pagemark_harness::{Case, Report, Target, Workload};

const EVENTS: u32 = 100_000;

/// The same text for each crate.
macro_rules! contender {
    ($module:ident, $($names:tt)*) => {
        mod $module {
            use $($names)*::*;

            #[derive(Component)]
            struct Damage(u64);

            #[derive(EntityEvent)]
            struct Hit {
                entity: Entity,
                amount: u64,
            }

            fn take_hit(hit: On<Hit>, mut all: Query<&mut Damage>) {
                all.get_mut(hit.entity).unwrap().0 += hit.amount;
            }

            pub struct Hits {
                world: World,
                targets: Vec<Entity>,
                by_commands: bool,
            }

            impl Hits {
                pub fn new(by_commands: bool) -> Self {
                    let mut world = World::new();
                    world.add_observer(take_hit);
                    let targets = world.spawn_batch((0..super::EVENTS).map(|_| Damage(0))).collect();
                    Self { world, targets, by_commands }
                }
            }

            impl super::Workload for Hits {
                fn run(&mut self) {
                    let hits = self.targets.iter().map(|&entity| Hit { entity, amount: 3 });
                    if self.by_commands {
                        let mut commands = self.world.commands();
                        hits.for_each(|hit| commands.trigger(hit));
                    } else {
                        hits.for_each(|hit| self.world.trigger(hit));
                    }
                    self.world.flush();
                }

                fn checksum(&mut self) -> u64 {
                    self.world.query::<&Damage>().iter(&self.world).map(|it| it.0).sum()
                }
            }
        }
    };
}

contender!(ours, pagemark::all);
contender!(bevy, bevy_ecs::prelude);

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for (how, by_commands) in [("on the world", false), ("by commands", true)] {
        let case = Case::new(format!("100k entity events, {how}"))
            .contender("pagemark", move || Box::new(ours::Hits::new(by_commands)))
            .contender("bevy_ecs", move || Box::new(bevy::Hits::new(by_commands)))
            .target(Target::speed_at_least(1.2, "pagemark", "bevy_ecs"));
        report.time(&case);
    }
    report.finish()
}
