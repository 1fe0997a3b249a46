use pagemark::all::*;

#[derive(QueryData)]
#[query_data(mutable = true, derive = "Debug", contiguous)]
struct Options {
    #[query_data(mutable)]
    entity: Entity,
}

#[derive(QueryData)]
#[query_data(mutable)]
enum Either {
    Left(Entity),
}

#[derive(QueryFilter)]
#[query_filter(mutable)]
enum Neither {}

fn main() {
    let _ = World::new().query_filtered::<(Options, Either), Neither>();
}
