use pagemark::prelude::*;

#[derive(SystemParam)]
enum Either {
    Left,
}

#[derive(SystemParam)]
struct Counter<'a>(Local<'a, u32>);

#[derive(Message)]
#[message(history)]
struct Hit;

fn main() {
    Schedule::default().add_systems(|_: Either, _: Counter| {});
}
