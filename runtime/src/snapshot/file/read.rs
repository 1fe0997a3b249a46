//! Turns the values of a save into a world.

use std::convert::identity;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::{envelope::Body, progress, stream::Input};
use crate::{
    component::{Component, Resource},
    snapshot::{
        LoadError, Schema,
        assemble::Assembly,
        catalog::Catalog,
        format::Section,
        schema::{TypeTask, with_type},
    },
    turns::Wait,
    world::World,
};

pub(super) fn world<S: Schema>(body: Body) -> Result<World, LoadError> {
    let (catalog, mut input) = (Catalog::of::<S>(), Input::new(body));
    let mut assembly = Assembly::new(&catalog, input.layout()?)?;
    for section in Section::ALL {
        assembly.begin(section)?;
        input.part = section.title();
        while let Some(name) = input.value::<Option<String>>()? {
            let index = assembly.admit(&name)?;
            input.name = Some(name);
            let values = Values(&mut input, &mut assembly);
            match index {
                Some(index) => with_type::<S, _>(index, values)?,
                None => values.pass()?,
            }
            input.name = None;
        }
    }
    progress::read::<S>(&catalog, &mut assembly, &mut input)?;
    input.part = "the actors";
    let turns = input.value()?;
    input.finish()?;
    let mut world = assembly.finish(turns)?;
    world.end_loading();
    Ok(world)
}

/// Reads the values of one type.
struct Values<'a, 'c>(&'a mut Input, &'a mut Assembly<'c>);

impl Values<'_, '_> {
    /// For a type that the schema ignores.
    fn pass(self) -> Result<(), LoadError> {
        let Self(input, assembly) = self;
        match assembly.section() {
            Section::Resources => input.value::<IgnoredAny>().map(drop),
            Section::Waits => input.batches(|parts| assembly.lose_waits::<IgnoredAny>(parts)),
            _ => input.batches::<IgnoredAny>(drop),
        }
    }

    fn rows<T: Component, V: DeserializeOwned>(
        self,
        make: impl Fn(V) -> T,
    ) -> Result<(), LoadError> {
        let Self(input, assembly) = self;
        assembly.add_components(input, Input::items, Input::items, make, identity)
    }
}

impl TypeTask for Values<'_, '_> {
    type Output = Result<(), LoadError>;

    fn component<T: Component, V: DeserializeOwned>(
        self,
        _: impl Fn(&T) -> &V,
        make: impl Fn(V) -> T,
    ) -> Self::Output {
        self.rows(make)
    }

    fn component_from<Old: DeserializeOwned, T: Component + From<Old>>(self) -> Self::Output {
        self.rows::<T, Old>(T::from)
    }

    fn resource<R: Resource + DeserializeOwned>(self) -> Self::Output {
        self.resource_from::<R, R>()
    }

    fn resource_from<Old: DeserializeOwned, R: Resource + From<Old>>(self) -> Self::Output {
        (self.0.value::<Old>()).map(|old| self.1.world.insert_resource(R::from(old)))
    }

    fn wait<A: DeserializeOwned>(self, make: fn(A) -> Wait) -> Self::Output {
        self.0.batches(|parts| self.1.add_waits(parts, make))
    }
}
