//! Values that are handed down a hierarchy.
//!
//! An entity is a *seed* if something that it inherits by has changed on it. A run finds the seeds,
//! picks those with no other above them, and rewrites all that is below. An entity with both components
//! is a *holder*.

mod descent;
mod progress;
mod seeds;
mod tops;

use std::{any::type_name, borrow::Cow, mem};

use self::seeds::Seeds;
use crate::{
    component::{Disabled, Tracked},
    query::{Allow, Query},
    relation::{Relationship, RelationshipTarget},
    system::{ParamState, SystemParam, compose},
    world::{World, WorldCell},
};

/// A component that is worked out from that of the entity above, and from one of the entity's own.
/// The system [`propagate`] keeps it up.
///
/// ```
/// # use pagemark::all::*;
/// #[derive(Component)]
/// #[require(Shown)]
/// struct Visible(bool);
///
/// #[derive(Component, Default)]
/// struct Shown(bool);
///
/// impl Inherit for Shown {
///     type Local = Visible;
///     type Along = ChildOf;
///
///     fn inherit(parent: Option<&Shown>, local: &Visible) -> Shown {
///         Shown(local.0 && parent.is_none_or(|parent| parent.0))
///     }
/// }
///
/// let mut schedule = Schedule::default();
/// schedule.add_systems(propagate::<Shown>);
///
/// let mut world = World::new();
/// let menu = world.spawn(Visible(true)).id();
/// let button = world.spawn((Visible(true), ChildOf(menu))).id();
/// schedule.run(&mut world);
/// assert!(world.get::<Shown>(button).unwrap().0);
///
/// world.get_mut::<Visible>(menu).unwrap().0 = false;
/// schedule.run(&mut world);
/// assert!(!world.get::<Shown>(button).unwrap().0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not inherited",
    note = "implement `Inherit` for the component that is worked out, and name that one in `propagate`"
)]
pub trait Inherit: Tracked {
    /// What the entity itself contributes.
    type Local: Tracked;

    /// The link to the entity above, such as [`ChildOf`](crate::hierarchy::ChildOf). Its target must
    /// have `linked_spawn`, which rules out cycles.
    type Along: Relationship;

    /// The entity's value. `parent` is that of its nearest ancestor with both components. The result
    /// should depend on nothing but the arguments.
    fn inherit(parent: Option<&Self>, local: &Self::Local) -> Self;
}

/// A system that gives each entity with a `G` and a `G::Local` the value of [`Inherit::inherit`],
/// disabled entities too.
///
/// It writes just those on which, or on an ancestor of which, the link changed, one of the two components
/// came or went, `Local` was written, or something else wrote `G`, as a rewind does. Values are not
/// compared. The first run in a world writes all.
///
/// It may be added several times, to any schedules: each run goes on from the last one in that world.
/// If `inherit` panics, the next run does that work again.
///
/// With the feature `rayon`, a run that has thousands of entities to write shares them with the idle
/// threads of the current pool, so `inherit` may be called on those.
pub fn propagate<G: Inherit>(propagation: Propagation<'_, '_, G>) {
    const {
        assert!(
            List::<G>::LINKED_SPAWN,
            "`Inherit::Along` could have cycles; put `linked_spawn` in its `#[relationship_target(..)]`"
        );
    }
    let Propagation {
        seeds,
        world,
        mut forest,
    } = propagation;
    if !(seeds.roots.is_empty() && seeds.others.is_empty()) {
        // A panic drops the set, which might not be empty.
        let mut set = mem::take(&mut *seeds.progress.spare_set());
        set.make_room(world.directory().indexes());
        // No walk down gets to the source of an unlisted link, which an earlier run may have seen already.
        let mut others = Cow::Borrowed(seeds.others);
        (world.unlisted::<G::Along>()).for_each(|source| others.to_mut().push(source));
        forest.update(seeds.roots, &others, &mut set);
        *seeds.progress.spare_set() = set;
    }
    let tick = world.tick_of(forest.links.window().now);
    seeds.progress.finish_run(world.events(), tick);
}

type List<G> = <<G as Inherit>::Along as Relationship>::RelationshipTarget;
type Everywhere<'w, 's, D> = Query<'w, 's, D, Allow<Disabled>>;
type Links<'w, 's, G> = Everywhere<'w, 's, &'static <G as Inherit>::Along>;
type Values<'w, 's, G> = Everywhere<'w, 's, &'static mut G>;
type Nodes<'w, 's, G> = Everywhere<'w, 's, Node<G>>;
type Node<G> = (
    Option<&'static <G as Inherit>::Local>,
    Option<&'static List<G>>,
);

/// All the trees.
struct Forest<'w, 's, G: Inherit> {
    links: Links<'w, 's, G>,
    nodes: Nodes<'w, 's, G>,
    values: Values<'w, 's, G>,
}

/// The parameter of [`propagate`], which users cannot name.
pub struct Propagation<'w, 's, G: Inherit> {
    seeds: Seeds<'s, G>,
    world: WorldCell<'w>,
    forest: Forest<'w, 's, G>,
}

impl<'w, 's, G: Inherit> SystemParam for Propagation<'w, 's, G> {
    type Static = Propagation<'static, 'static, G>;
    type Item<'a> = Propagation<'a, 'a, G>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, G> {
        type Parts<G> = (
            Seeds<'static, G>,
            WorldCell<'static>,
            Links<'static, 'static, G>,
            Nodes<'static, 'static, G>,
            Values<'static, 'static, G>,
        );
        compose::<Self::Static, Parts<G>, _, _>(
            world,
            Some(type_name::<Self>()),
            (),
            |(seeds, world, links, nodes, values), ()| Propagation {
                seeds,
                world,
                forest: Forest {
                    links,
                    nodes,
                    values,
                },
            },
        )
    }
}
