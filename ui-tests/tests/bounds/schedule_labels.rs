use pagemark::all::*;

#[derive(Resource)]
struct Score(u32);

#[derive(ScheduleLabel, Debug, PartialEq, Eq, Hash)]
#[schedule_label(name = "update")]
struct Update;

fn writes(_: ResMut<Score>) -> bool {
    true
}

fn condition() -> impl SystemCondition<()> {
    IntoSystem::into_system(writes)
}

fn main() {
    let _ = Schedule::new("update");
}
