//! How a user lists the types to save.
//!
//! The list is a generic function and not a table, so that the code for each pair of a type and a
//! format is compiled together. Through trait objects, every number would cost a virtual call.

use std::hash::Hash;

use serde::{Deserializer, Serialize, de::DeserializeOwned};

use super::LoadError;
use crate::{
    component::{Component, Resource, Tracked},
    relation::{Relationship, RelationshipSide},
    system::messages::Message,
    turns::Wait,
    world::World,
};

/// The types that a snapshot may hold, under names that outlive their Rust paths.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a snapshot schema",
    note = "implement `Schema` for a unit struct, and list the saved types in its `register`"
)]
pub trait Schema: Sized {
    /// Raise it when the saved types change so that old files no longer fit. Loading a file of
    /// another version gives [`LoadError::OtherSchema`], which says which schema to try.
    const VERSION: u32 = 0;

    /// Lists the types. It is called many times, and must list the same ones each time.
    fn register(types: &mut impl Registry);

    /// Reads a world that [`World::snapshot`] saved. Where a format has no `Deserializer` to pass,
    /// or the world is part of something larger, deserialise a [`Loaded`](super::Loaded).
    ///
    /// # Errors
    /// If the input is cut short, malformed, from a later release or another version of the schema,
    /// or has an unknown type. What follows the snapshot in the input is not looked at.
    ///
    /// # Panics
    /// If the schema has a name or a type twice.
    fn load<'de, D: Deserializer<'de>>(deserializer: D) -> Result<World, LoadError> {
        super::load::load::<Self, D>(deserializer)
    }
}

/// What [`Schema::register`] lists its types to.
pub trait Registry: Sealed {
    /// Saves the components of type `T` under `name`.
    fn component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str);

    /// Saves both sides of the relationship `R` under `name`, with the order of each target's sources.
    /// [`component`](Self::component) does not save either side.
    ///
    /// A side needs serde's traits only if it has fields beside its link.
    fn relationship<R>(&mut self, name: &'static str)
    where
        R: Relationship<Contents: Serialize + DeserializeOwned>,
        R::RelationshipTarget: RelationshipSide<Contents: Serialize + DeserializeOwned>;

    /// Saves the resource `R` under `name`.
    fn resource<R: Resource + Serialize + DeserializeOwned>(&mut self, name: &'static str);

    /// Saves the unread messages of type `M` under `name`. Only `World::save` writes them.
    fn message<M: Message + Serialize + DeserializeOwned>(&mut self, name: &'static str);

    /// Loads the components that older files have under `name` as `Old`, and makes a `New` of each.
    /// List `New` too, under another name, to save it. Neither may be a side of a relationship.
    fn component_from<Old: DeserializeOwned, New: Component + From<Old>>(
        &mut self,
        name: &'static str,
    );

    /// Like [`component_from`](Self::component_from), for a resource.
    fn resource_from<Old: DeserializeOwned, New: Resource + From<Old>>(
        &mut self,
        name: &'static str,
    );

    /// Passes over whatever older files have under `name`, unless the schema lists a type of that
    /// kind under it. A snapshot's format must describe itself for that, as JSON does.
    fn ignore(&mut self, name: &'static str);

    /// Leaves out components or a resource of type `T`, which would otherwise be an error.
    fn skip<T: Component>(&mut self);

    /// Saves the actors' [`Wait::changed::<T>`](Wait::changed) under `name`.
    fn wait_changed<T: Tracked>(&mut self, name: &'static str);

    /// Saves the actors' [`Wait::key::<T>`](Wait::key) under `name`.
    fn wait_key<T: Tracked + Clone + Eq + Hash + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    );

    /// Saves the actors' [`Wait::resource::<R>`](Wait::resource) under `name`.
    fn wait_resource<R: Resource>(&mut self, name: &'static str);
}

pub trait Sealed {}

pub(super) const SCHEMA_VARIES: &str = "`Schema::register` must list the same types each time";

/// Generic work on one registered type. `with_type` calls the method that fits the type, and a
/// task implements those for the kinds of type that it is given.
pub(super) trait TypeTask: Sized {
    type Output;

    /// A file has the `V` that `view` finds in each value, and `make` turns back into one.
    fn component<T: Component, V: Serialize + DeserializeOwned>(
        self,
        _view: impl Fn(&T) -> &V,
        _make: impl Fn(V) -> T,
    ) -> Self::Output {
        panic!("{SCHEMA_VARIES}")
    }

    fn resource<R: Resource + Serialize + DeserializeOwned>(self) -> Self::Output {
        panic!("{SCHEMA_VARIES}")
    }

    fn wait<A: Serialize + DeserializeOwned + 'static>(self, _make: fn(A) -> Wait) -> Self::Output {
        panic!("{SCHEMA_VARIES}")
    }

    fn message<M: Message + Serialize + DeserializeOwned>(self) -> Self::Output {
        panic!("{SCHEMA_VARIES}")
    }

    fn component_from<Old: DeserializeOwned, T: Component + From<Old>>(self) -> Self::Output {
        panic!("{SCHEMA_VARIES}")
    }

    fn resource_from<Old: DeserializeOwned, R: Resource + From<Old>>(self) -> Self::Output {
        panic!("{SCHEMA_VARIES}")
    }
}

/// Does `task` with the type that `S` lists at `index`, not counting skipped and ignored ones.
pub(super) fn with_type<S: Schema, T: TypeTask>(index: usize, task: T) -> T::Output {
    let mut pick = TypePicker {
        ahead: index,
        task: Some(task),
        output: None,
    };
    S::register(&mut pick);
    pick.output.expect(SCHEMA_VARIES)
}

/// A registry that counts down `ahead` types, and runs `task` on the next.
struct TypePicker<T: TypeTask> {
    ahead: usize,
    task: Option<T>,
    output: Option<T::Output>,
}

impl<T: TypeTask> TypePicker<T> {
    fn offer_side<S: RelationshipSide<Contents: Serialize + DeserializeOwned>>(&mut self) {
        self.offer(|task| task.component(S::side_contents, S::from_side_contents));
    }

    fn offer(&mut self, run: impl FnOnce(T) -> T::Output) {
        if self.ahead != 0 {
            self.ahead -= 1;
        } else if let Some(task) = self.task.take() {
            self.output = Some(run(task));
        }
    }
}

impl<T: TypeTask> Sealed for TypePicker<T> {}

impl<T: TypeTask> Registry for TypePicker<T> {
    fn component<C: Component + Serialize + DeserializeOwned>(&mut self, _: &'static str) {
        if !C::LIFECYCLE_HOOKS.is_relationship() {
            self.offer(|task| task.component::<C, C>(|value| value, |value| value));
        }
    }

    fn relationship<R>(&mut self, _: &'static str)
    where
        R: Relationship<Contents: Serialize + DeserializeOwned>,
        R::RelationshipTarget: RelationshipSide<Contents: Serialize + DeserializeOwned>,
    {
        self.offer_side::<R>();
        self.offer_side::<R::RelationshipTarget>();
    }

    fn resource<R: Resource + Serialize + DeserializeOwned>(&mut self, _: &'static str) {
        self.offer(T::resource::<R>);
    }

    fn message<M: Message + Serialize + DeserializeOwned>(&mut self, _: &'static str) {
        self.offer(T::message::<M>);
    }

    fn component_from<Old: DeserializeOwned, C: Component + From<Old>>(&mut self, _: &'static str) {
        self.offer(T::component_from::<Old, C>);
    }

    fn resource_from<Old: DeserializeOwned, R: Resource + From<Old>>(&mut self, _: &'static str) {
        self.offer(T::resource_from::<Old, R>);
    }

    fn ignore(&mut self, _: &'static str) {}

    fn skip<C: Component>(&mut self) {}

    fn wait_changed<C: Tracked>(&mut self, _: &'static str) {
        self.offer(|task| task.wait(Wait::changed::<C>));
    }

    fn wait_key<C: Tracked + Clone + Eq + Hash + Serialize + DeserializeOwned>(
        &mut self,
        _: &'static str,
    ) {
        self.offer(|task| task.wait(Wait::key::<C>));
    }

    fn wait_resource<R: Resource>(&mut self, _: &'static str) {
        self.offer(|task| task.wait(|()| Wait::resource::<R>()));
    }
}
