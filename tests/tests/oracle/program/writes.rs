//! Each way to reach a `Mut`, and each of its methods.

use super::Step;
use super::prelude::*;
use super::state::*;
use std::sync::Mutex;

/// Uses the `Mut` of a tuple struct around a `u32` in one of its ways, and shows what it then says.
macro_rules! use_mut {
    ($T:ident, $target:expr, $way:expr, $value:expr) => {{
        let mut target: Mut<$T> = $target;
        let before = (target.is_added(), target.is_changed(), target.0);
        let mut replaced = None;
        match $way % 7 {
            0 => target.0 = $value,
            1 => target.set_changed(),
            2 => replaced = Some(target.set_if_neq($T($value))),
            3 => target.bypass_change_detection().0 = $value,
            4 => target.reborrow().0 = $value,
            5 => target.reborrow().into_inner().0 = $value,
            _ => {}
        }
        show((
            before,
            replaced,
            target.is_added(),
            target.is_changed(),
            target.0,
        ))
    }};
}
pub(super) use use_mut;

/// A step that writes `$T` by one of the ways to reach it.
macro_rules! write_to {
    ($T:ident, $F:ty) => {
        |s: &mut State| {
            let (way, value) = (s.rng.u8(..), s.value());
            let apply = |(entity, it): (Entity, Mut<$T>)| (entity, use_mut!($T, it, way, value));
            let mut query = s.world.query_filtered::<(Entity, &mut $T), $F>();
            let entities = [(); 3].map(|()| s.any_entity());
            let [entity, other, _] = entities;
            let world = &mut s.world;
            let mut rows = Vec::new();
            match s.rng.u8(..7) {
                0 => rows.extend(world.get_mut::<$T>(entity).map(|it| apply((entity, it)))),
                1 => rows.extend(query.get_mut(world, entity).map(apply)),
                2 => rows.extend(query.single_mut(world).map(apply)),
                3 => rows.extend(query.iter_mut(world).map(apply)),
                4 => {
                    let pair = query.get_many_mut(world, [entity, other]);
                    rows.extend(pair.into_iter().flatten().map(apply));
                }
                5 => {
                    let mut items = query.iter_many_mut(world, entities);
                    while let Some(result) = items.fetch_next() {
                        rows.extend(result.map(apply));
                    }
                }
                _ => {
                    let rows = Mutex::new(&mut rows);
                    (query.par_iter_mut(world))
                        .for_each(|item| rows.lock().unwrap().push(apply(item)));
                }
            }
            s.note_rows(rows);
        }
    };
}

pub const STEPS: &[Step] = &[
    write_to!(Health, ()),
    write_to!(Health, Changed<Health>),
    write_to!(Health, With<Stunned>),
    write_to!(Speed, ()),
    write_to!(Speed, Or<(Changed<Poison>, With<Player>)>),
    write_to!(Poison, ()),
    write_to!(Poison, Added<Poison>),
    write_optional_parts,
];

fn write_optional_parts(s: &mut State) {
    type Parts<'a> = (
        AnyOf<(&'a mut Health, &'a mut Poison)>,
        Option<&'a mut Speed>,
    );
    let value = s.value();
    for ((health, poison), speed) in s.world.query::<Parts>().iter_mut(&mut s.world) {
        match (health, poison, speed) {
            (Some(mut health), None, _) if health.0 == value => health.0 += 1,
            (_, Some(mut poison), None) => poison.0 = value,
            (_, _, Some(mut speed)) if speed.0 == value => speed.0 += 1,
            _ => {}
        }
    }
}
