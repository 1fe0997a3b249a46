//! The same saves and loads through hecs's column serialisation.

use bincode::Options;
use hecs::{
    Archetype, ColumnBatchBuilder, ColumnBatchType, World,
    serialize::column::{
        self, DeserializeContext, SerializeContext, deserialize_column, try_serialize,
        try_serialize_id,
    },
};
use serde::{Deserialize, Serialize, de::SeqAccess, ser::SerializeTuple};

use super::snapshots::{Engine, Row, Vector, digest_row};

#[derive(Serialize, Deserialize)]
enum Id {
    A,
    B,
    C,
}

/// The columns of the archetype that is being read.
#[derive(Default)]
struct Context(Vec<Id>);

impl SerializeContext for Context {
    fn component_count(&self, archetype: &Archetype) -> usize {
        archetype.component_types().len()
    }

    fn serialize_component_ids<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        try_serialize_id::<Vector<0>, _, _>(archetype, &Id::A, &mut out)?;
        try_serialize_id::<Vector<1>, _, _>(archetype, &Id::B, &mut out)?;
        try_serialize_id::<Vector<2>, _, _>(archetype, &Id::C, &mut out)?;
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        try_serialize::<Vector<0>, _>(archetype, &mut out)?;
        try_serialize::<Vector<1>, _>(archetype, &mut out)?;
        try_serialize::<Vector<2>, _>(archetype, &mut out)?;
        out.end()
    }
}

impl DeserializeContext for Context {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
        &mut self,
        mut ids: A,
    ) -> Result<ColumnBatchType, A::Error> {
        self.0.clear();
        let mut batch = ColumnBatchType::new();
        while let Some(id) = ids.next_element()? {
            match id {
                Id::A => batch.add::<Vector<0>>(),
                Id::B => batch.add::<Vector<1>>(),
                Id::C => batch.add::<Vector<2>>(),
            };
            self.0.push(id);
        }
        Ok(batch)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        rows: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        self.0.iter().try_for_each(|id| match id {
            Id::A => deserialize_column::<Vector<0>, _>(rows, &mut columns, batch),
            Id::B => deserialize_column::<Vector<1>, _>(rows, &mut columns, batch),
            Id::C => deserialize_column::<Vector<2>, _>(rows, &mut columns, batch),
        })
    }
}

/// As `bincode::serialize` has them.
fn options() -> impl Options {
    bincode::options().with_fixint_encoding()
}

impl Engine for World {
    fn of(rows: impl Iterator<Item = Row>) -> Self {
        let mut world = Self::new();
        world.spawn_batch(rows);
        world
    }

    fn save(&self, file: &mut Vec<u8>) {
        let mut out = bincode::Serializer::new(file, options());
        column::serialize(self, &mut Context::default(), &mut out).expect("a `Vec` takes anything");
    }

    fn load(file: &[u8]) -> Self {
        let mut input = bincode::Deserializer::from_slice(file, options());
        column::deserialize(&mut Context::default(), &mut input).expect("it was just saved")
    }

    fn digest(&self) -> u64 {
        let mut rows = self.query::<(&Vector<0>, &Vector<1>, &Vector<2>)>();
        rows.iter().map(digest_row).sum()
    }
}
