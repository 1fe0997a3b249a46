//! Reads the sections: for each type, its name and then its values.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, DeserializeSeed, SeqAccess, Visitor},
};

use super::{
    LoadError, Schema,
    format::Section,
    load::Reading,
    schema::{Task, UNSTEADY, with_type},
};
use crate::{
    base::entity::Entity,
    component::{Component, Resource},
    storage::{BadOwner, Loader},
    turns::{Part, Wait},
    world::World,
};

/// Where the values of a section go.
pub(super) enum Target<'a> {
    Rows(&'a mut Loader),
    Resources(&'a mut World),
    Waits(&'a mut Vec<Part<Wait>>),
}

/// Reads one section.
pub(super) struct Pairs<'r, 't, S> {
    reading: &'r Reading,
    section: Section,
    target: Target<'t>,
    /// For each type of the schema, whether the section has had it.
    seen: Vec<bool>,
    schema: PhantomData<S>,
}

impl<'r, 't, S> Pairs<'r, 't, S> {
    pub fn new(reading: &'r Reading, section: Section, target: Target<'t>) -> Self {
        Self {
            reading,
            section,
            target,
            seen: vec![false; reading.catalog.entries.len()],
            schema: PhantomData,
        }
    }

    fn admit(&mut self, name: &str) -> Result<usize, LoadError> {
        let place = self.reading.catalog.find(name, self.section)?;
        if std::mem::replace(&mut self.seen[place], true) {
            let cause = format_args!("the values of \"{name}\" appear twice");
            return Err(LoadError::corrupt(cause));
        }
        Ok(place)
    }
}

impl<'de, S: Schema> DeserializeSeed<'de> for Pairs<'_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de, S: Schema> Visitor<'de> for Pairs<'_, '_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of types")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut pairs: A) -> Result<(), A::Error> {
        while pairs.next_element_seed(Pair(&mut self))?.is_some() {}
        Ok(())
    }
}

struct Pair<'p, 'r, 't, S>(&'p mut Pairs<'r, 't, S>);

impl<'de, S: Schema> DeserializeSeed<'de> for Pair<'_, '_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_tuple(2, self)
    }
}

impl<'de, S: Schema> Visitor<'de> for Pair<'_, '_, '_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a type's name and its values")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<(), A::Error> {
        let reading = self.0.reading;
        let missing = |length| de::Error::invalid_length(length, &"a name and its values");
        let name: String = pair.next_element()?.ok_or_else(|| missing(0))?;
        let place = (self.0.admit(&name)).map_err(|error| reading.refuse::<A::Error>(error))?;
        reading.name.set(Some(reading.catalog.entries[place].name));
        (pair.next_element_seed(Values(self.0, place))?).ok_or_else(|| missing(1))?;
        reading.name.set(None);
        Ok(())
    }
}

/// Reads the values of the type at one place in the schema.
struct Values<'p, 'r, 't, S>(&'p mut Pairs<'r, 't, S>, usize);

impl<'de, S: Schema> DeserializeSeed<'de> for Values<'_, '_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        let Self(pairs, place) = self;
        let read = Read {
            reading: pairs.reading,
            section: pairs.section,
            target: &mut pairs.target,
            input,
            lifetime: PhantomData,
        };
        with_type::<S, _>(place, read)
    }
}

struct Read<'a, 't, 'de, D> {
    reading: &'a Reading,
    section: Section,
    target: &'a mut Target<'t>,
    input: D,
    lifetime: PhantomData<&'de ()>,
}

impl<'de, D: Deserializer<'de>> Task for Read<'_, '_, 'de, D> {
    type Output = Result<(), D::Error>;

    fn component<T: Component + DeserializeOwned>(self) -> Self::Output {
        let Target::Rows(loader) = self.target else {
            panic!("{UNSTEADY}");
        };
        (self.input).deserialize_seq(Rows::<T>(self.reading, self.section, loader, PhantomData))
    }

    fn resource<R: Resource + DeserializeOwned>(self) -> Self::Output {
        let Target::Resources(world) = self.target else {
            panic!("{UNSTEADY}");
        };
        R::deserialize(self.input).map(|value| world.insert_resource(value))
    }

    fn wait<A: DeserializeOwned>(self, make: fn(A) -> Wait) -> Self::Output {
        let Target::Waits(waits) = self.target else {
            panic!("{UNSTEADY}");
        };
        let parts = Vec::<Part<A>>::deserialize(self.input)?.into_iter();
        waits.extend(parts.map(|(actor, place, argument)| (actor, place, make(argument))));
        Ok(())
    }
}

/// Reads the components of one type. It never trusts the list's own count.
struct Rows<'a, T>(&'a Reading, Section, &'a mut Loader, PhantomData<T>);

impl<'de, T: Component + DeserializeOwned> Visitor<'de> for Rows<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of components")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<(), A::Error> {
        let Self(reading, section, loader, _) = self;
        let corrupt = |fault: &str| -> A::Error {
            let name = reading.name.get().unwrap_or_default();
            reading.refuse(LoadError::corrupt(format_args!("\"{name}\" has {fault}")))
        };
        // The type's `storage` may have changed since the save.
        if section == Section::Sparse {
            while let Some((entity, value)) = values.next_element::<(Entity, T)>()? {
                loader.add_owned(entity, value).map_err(|bad| match bad {
                    BadOwner::Dead => corrupt(&format!("a value for {entity}, which is not alive")),
                    BadOwner::Repeated => reading.refuse(LoadError::RepeatedId { entity }),
                })?;
            }
            return Ok(());
        }
        loader.fill(|| {
            (values.next_element::<T>()?).ok_or_else(|| corrupt("fewer values than entities"))
        })?;
        match values.next_element::<T>()? {
            Some(_) => Err(corrupt("more values than entities")),
            None => Ok(()),
        }
    }
}
