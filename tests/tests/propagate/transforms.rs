//! `Transform` and `GlobalTransform`, against matrices.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use pagemark::{
    all::*,
    snapshot::{Loaded, Registry, Schema},
    transform::{GlobalTransform, Transform},
};
use pagemark_tests::for_each_seed;

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() * 4.0 - 2.0))
}

/// Its scale is even, so that products have no shear.
fn transform(rng: &mut Rng) -> Transform {
    Transform::from_rotation(Quat::from_scaled_axis(vector(rng)))
        .with_translation(vector(rng))
        .with_scale(Vec3::splat(0.5 + rng.f32()))
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} != {expected}");
}

#[test]
fn products_agree_with_matrices() {
    for_each_seed(50, |mut rng| {
        let (a, b, point) = (transform(&mut rng), transform(&mut rng), vector(&mut rng));
        let [first, second] = [a, b]
            .map(|it| Mat4::from_scale_rotation_translation(it.scale, it.rotation, it.translation));
        let expected = (first * second).transform_point3(point);
        let (outer, inner) = (GlobalTransform::from(a), GlobalTransform::from(b));
        for global in [outer * b, a * inner, outer * inner, (a * b).into()] {
            assert_near(global * point, expected);
            assert_near(Transform::from_matrix(global.to_matrix()) * point, expected);
            assert_near(global.reparented_to(&outer) * point, b * point);
        }
        assert_near(a.to_matrix().transform_point3(point), a * point);
        assert_near(outer.forward(), a.forward());
        assert_near(outer.scale(), a.scale);
    });
}

#[test]
fn it_faces_where_it_looks_whatever_is_up() {
    for_each_seed(200, |mut rng| {
        let (start, to) = (transform(&mut rng), vector(&mut rng));
        for up in [Vec3::Y, Vec3::ZERO, Vec3::NAN, to, to * -3.0] {
            let turned = start.looking_to(to, up);
            assert!(turned.rotation.is_normalized());
            assert_near(turned.forward(), to.normalize());
        }
        let level = start.looking_at(start.translation + to, Vec3::Y);
        assert!(level.right().y.abs() < 1e-3 && level.up().y > 0.0);
        assert_near(start.looking_to(Vec3::ZERO, Vec3::Y).back(), Vec3::Z);
    });
}

#[test]
fn a_direction_may_be_of_any_length() {
    for length in [1e-40, 1e-30, 1e-22, 1e20, f32::MAX] {
        let turned = Transform::IDENTITY.looking_to(Vec3::X * length, Vec3::Z * length);
        assert_near(turned.forward(), Vec3::X);
        assert_near(turned.up(), Vec3::Z);
        let steep = Transform::IDENTITY.looking_to(Vec3::new(length, 1.0, 0.0), Vec3::Y);
        assert!(steep.rotation.is_normalized());
    }
    for scale in [1e-30, 1e-22, 1e20] {
        let turned = Transform::from_scale(Vec3::splat(scale)).looking_to(Vec3::X, Vec3::Y);
        assert_near(GlobalTransform::from(turned).forward(), Vec3::X);
    }
}

#[test]
fn turns_are_about_the_axes_that_they_name() {
    let mut outer = Transform::from_xyz(1.0, 0.0, 0.0);
    outer.rotate_y(FRAC_PI_2);
    assert_near(outer.forward(), Vec3::NEG_X);
    let mut own = outer;
    outer.rotate_x(FRAC_PI_2);
    own.rotate_local_x(FRAC_PI_2);
    assert_near(outer.forward(), Vec3::NEG_X);
    assert_near(own.forward(), Vec3::Y);
    own.rotate_around(Vec3::NEG_X, Quat::from_rotation_z(FRAC_PI_2));
    assert_near(own.translation, Vec3::new(-1.0, 2.0, 0.0));
    assert_near(own.forward(), Vec3::NEG_X);
}

#[test]
fn they_are_rewound_saved_and_propagated_after_a_load() {
    struct Scene;

    impl Schema for Scene {
        fn register(types: &mut impl Registry) {
            types.component::<Transform>("transform");
            types.component::<GlobalTransform>("global");
            types.relationship::<ChildOf>("parent");
        }
    }

    let mut world = World::new();
    let root = world.spawn(Transform::from_scale(Vec3::splat(2.0))).id();
    let arm = Transform::from_xyz(1.0, 0.0, 0.0);
    let child = world.spawn((arm, ChildOf(root))).id();
    let x = |world: &World| world.get::<GlobalTransform>(child).unwrap().translation().x;
    let propagated = |world: &mut World| {
        (world.run_system_cached(propagate::<GlobalTransform>)).unwrap();
        x(world)
    };
    assert_eq!(propagated(&mut world), 2.0);

    world.get_mut::<Transform>(root).unwrap().translation.x = 10.0;
    let stale = world.checkpoint();
    assert_eq!(propagated(&mut world), 12.0);
    world.rewind(stale).unwrap();

    let bytes = bincode::serialize(&world.snapshot::<Scene>().unwrap()).unwrap();
    let loaded: Loaded<Scene> = bincode::deserialize(&bytes).unwrap();
    for mut world in [world, loaded.into_world()] {
        assert_eq!([x(&world), propagated(&mut world)], [2.0, 12.0]);
    }
}
