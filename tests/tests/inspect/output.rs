//! The table and the page.

use std::marker::PhantomData;

use pagemark::prelude::*;

use crate::support::*;

#[test]
fn the_table_has_every_figure_and_the_attribute_to_paste() {
    let mut world = World::new();
    let entities: Vec<_> = world
        .spawn_batch((0..2_000).map(|_| (Untracked(0), Plain(0))))
        .collect();
    let report = watch(&mut world, 2, |world| {
        for &entity in &entities[..32] {
            world.get_mut::<Plain>(entity).unwrap().bump();
        }
    });
    let text = report.to_string();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(
        lines[..7],
        [
            "2 components over 2 frames: 1 setting should change.",
            "",
            "component  setting   rows  written  clustered  filters  moves  values  tracking  history  indexes",
            "Plain      default  2,000     1.6%       1.00        0      0  8.0 kB   16.0 kB        -        -",
            "Untracked  none     2,000        ?          ?        0      0  8.0 kB         -        -        -",
            "",
            "component  advice                         saves",
        ]
    );
    assert!(lines[7].starts_with(r#"Plain      #[component(change = "none")]  "#));
    assert!(lines[7].ends_with("16.0 kB"));
    assert!(text.contains("its writes are unknown") && text.contains("cannot see is_changed"));
}

#[test]
fn a_setting_displays_as_its_attribute() {
    let mut world = World::new();
    world.spawn((Plain(0), Paged(0), Coarse(0)));
    let report = watch(&mut world, 0, |_| {});
    let attributes = report
        .components()
        .iter()
        .map(|it| it.setting().to_string());
    assert_eq!(
        Vec::from_iter(attributes),
        [
            r#"#[component(change = "indexed", page = 4096)]"#,
            r#"#[component(change = "indexed")]"#,
            r#"#[component(change = "default")]"#,
        ]
    );
}

#[test]
fn type_names_stay_text() {
    struct Bar;

    #[derive(Component)]
    struct Foo<T: Send + Sync + 'static>(PhantomData<T>);

    #[derive(Component)]
    struct Quote<const C: char>;

    let mut world = World::new();
    let report = watch(&mut world, 2, |world| {
        world.spawn((Foo::<Bar>(PhantomData), Quote::<'"'>));
        world.spawn(Quote::<'"'>);
        world.run_system_cached(read::<Foo<Bar>>).unwrap();
    });
    let html = report.to_html();
    for text in [
        ">Foo&lt;Bar&gt;<",
        "with Foo&lt;Bar&gt;",
        "::read&lt;",
        "'&quot;'",
    ] {
        assert!(html.contains(text), "{text} in {html}");
    }
    for markup in ["Foo<", "Bar>", "Quote<", "'\"'"] {
        assert!(!html.contains(markup), "{markup} in {html}");
    }
    assert!(report.to_string().contains("\nFoo<Bar> "));
}

#[test]
fn namesakes_keep_their_paths() {
    #[derive(Component)]
    struct Plain;

    let mut world = World::new();
    world.spawn((Plain, crate::support::Plain(0)));
    let text = watch(&mut world, 1, |_| {}).to_string();
    assert!(
        text.contains("\ninspect::support::Plain ") && text.contains("paths::Plain "),
        "{text}"
    );
}

#[test]
fn the_page_needs_nothing_else_and_stays_small_in_a_long_noisy_run() {
    let ((mut world, entities), mut random) = (crowd::<Sparse>(4_096), fastrand::Rng::with_seed(1));
    let report = watch(&mut world, 1_000, |world| {
        for _ in 0..40 {
            world
                .get_mut::<Sparse>(entities[random.usize(..4_096)])
                .unwrap()
                .bump();
        }
    });
    let html = report.to_html();
    assert!(html.len() < 25_000, "{}", html.len());
    assert_eq!(html.matches("src=").count(), 2);
    assert_eq!(html.matches("src=\"data:image/png;base64,").count(), 2);
    assert!(
        ["<script", "<link", "http", "url("]
            .iter()
            .all(|it| !html.contains(it))
    );
}
