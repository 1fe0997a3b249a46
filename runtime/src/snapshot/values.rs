//! Reads the sections: for each type, its name and then its values.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, DeserializeSeed, SeqAccess, Visitor},
};

use super::{
    LoadError, Schema,
    format::Section,
    load::LoadState,
    schema::{SCHEMA_VARIES, TypeTask, with_type},
};
use crate::{
    base::entity::Entity,
    component::{Component, Resource},
    storage::{BadOwner, Loader},
    turns::{Wait, WaitPart},
    world::World,
};

/// Where the values of a section go.
pub(super) enum Destination<'a> {
    Rows(&'a mut Loader),
    Resources(&'a mut World),
    Waits(&'a mut Vec<WaitPart<Wait>>),
}

/// Reads one section.
pub(super) struct SectionReader<'r, 't, S> {
    state: &'r LoadState,
    section: Section,
    destination: Destination<'t>,
    /// For each type of the schema, whether the section has had it.
    seen: Vec<bool>,
    schema: PhantomData<S>,
}

impl<'r, 't, S> SectionReader<'r, 't, S> {
    pub fn new(state: &'r LoadState, section: Section, destination: Destination<'t>) -> Self {
        Self {
            state,
            section,
            destination,
            seen: vec![false; state.catalog.entries.len()],
            schema: PhantomData,
        }
    }

    /// The index in the schema of the type `name`, unless the section has had it already.
    fn admit(&mut self, name: &str) -> Result<usize, LoadError> {
        let index = self.state.catalog.find(name, self.section)?;
        if std::mem::replace(&mut self.seen[index], true) {
            let cause = format_args!("the values of \"{name}\" appear twice");
            return Err(LoadError::corrupt(cause));
        }
        Ok(index)
    }
}

impl<'de, S: Schema> DeserializeSeed<'de> for SectionReader<'_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de, S: Schema> Visitor<'de> for SectionReader<'_, '_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of types")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut pairs: A) -> Result<(), A::Error> {
        while pairs.next_element_seed(PairReader(&mut self))?.is_some() {}
        Ok(())
    }
}

/// Reads one name, and the values that follow it.
struct PairReader<'p, 'r, 't, S>(&'p mut SectionReader<'r, 't, S>);

impl<'de, S: Schema> DeserializeSeed<'de> for PairReader<'_, '_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_tuple(2, self)
    }
}

impl<'de, S: Schema> Visitor<'de> for PairReader<'_, '_, '_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a type's name and its values")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<(), A::Error> {
        let state = self.0.state;
        let missing = |length| de::Error::invalid_length(length, &"a name and its values");
        let name: String = pair.next_element()?.ok_or_else(|| missing(0))?;
        let index = (self.0.admit(&name)).map_err(|error| state.refuse::<A::Error>(error))?;
        state.reading.set(Some(index));
        (pair.next_element_seed(ValuesReader(self.0, index))?).ok_or_else(|| missing(1))?;
        state.reading.set(None);
        Ok(())
    }
}

/// Reads the values of the type at one index in the schema.
struct ValuesReader<'p, 'r, 't, S>(&'p mut SectionReader<'r, 't, S>, usize);

impl<'de, S: Schema> DeserializeSeed<'de> for ValuesReader<'_, '_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        with_type::<S, _>(self.1, Read(self.0, input, PhantomData))
    }
}

struct Read<'p, 'r, 't, 'de, S, D>(&'p mut SectionReader<'r, 't, S>, D, PhantomData<&'de ()>);

impl<'de, S, D: Deserializer<'de>> TypeTask for Read<'_, '_, '_, 'de, S, D> {
    type Output = Result<(), D::Error>;

    fn component<T: Component, V: DeserializeOwned>(
        self,
        _: impl Fn(&T) -> &V,
        make: impl Fn(V) -> T,
    ) -> Self::Output {
        let Destination::Rows(loader) = &mut self.0.destination else {
            panic!("{SCHEMA_VARIES}");
        };
        (self.1).deserialize_seq(Rows(
            self.0.state,
            self.0.section,
            loader,
            make,
            PhantomData,
        ))
    }

    fn resource<R: Resource + DeserializeOwned>(self) -> Self::Output {
        let Destination::Resources(world) = &mut self.0.destination else {
            panic!("{SCHEMA_VARIES}");
        };
        R::deserialize(self.1).map(|value| world.insert_resource(value))
    }

    fn wait<A: DeserializeOwned>(self, make: fn(A) -> Wait) -> Self::Output {
        let Destination::Waits(waits) = &mut self.0.destination else {
            panic!("{SCHEMA_VARIES}");
        };
        let parts = Vec::<WaitPart<A>>::deserialize(self.1)?.into_iter();
        waits.extend(parts.map(|(actor, position, argument)| (actor, position, make(argument))));
        Ok(())
    }
}

/// Reads the components of one type, which `M` makes of each `V`. It never trusts the list's own count.
struct Rows<'a, M, V>(&'a LoadState, Section, &'a mut Loader, M, PhantomData<V>);

impl<'de, T: Component, V: DeserializeOwned, M: Fn(V) -> T> Visitor<'de> for Rows<'_, M, V> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of components")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<(), A::Error> {
        let Self(state, section, loader, make, _) = self;
        let corrupt = |fault: &str| -> A::Error {
            let name = state.name().unwrap_or_default();
            state.refuse(LoadError::corrupt(format_args!("\"{name}\" has {fault}")))
        };
        // The type's `storage` may have changed since the save.
        if section == Section::Sparse {
            while let Some((entity, value)) = values.next_element::<(Entity, V)>()? {
                loader
                    .add_owned(entity, make(value))
                    .map_err(|bad| match bad {
                        BadOwner::Dead => {
                            corrupt(&format!("a value for {entity}, which is not alive"))
                        }
                        BadOwner::Repeated => state.refuse(LoadError::RepeatedId { entity }),
                    })?;
            }
            return Ok(());
        }
        loader.fill(|| {
            (values.next_element()?.map(&make)).ok_or_else(|| corrupt("fewer values than entities"))
        })?;
        match values.next_element::<V>()? {
            Some(_) => Err(corrupt("more values than entities")),
            None => Ok(()),
        }
    }
}
