//! Hashes a value, with the same result on every platform.
//!
//! Its numbers and text go into a buffer, little-endian, and serde has already widened `usize`. All
//! else that serde tells goes into a [`Shape`], which each step returns, and which seeds the hash
//! of the buffer. So two values hash alike only by chance, or if serde shows them alike.

use std::{any::type_name, fmt};

use serde::{Serialize, Serializer, ser};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::shape::{Shape, Tag};
use crate::{base::entity::Entity, world::feed::BATCH};

#[derive(Default)]
pub(super) struct Encoder {
    bytes: Vec<u8>,
}

impl Encoder {
    pub fn hash<T: Serialize>(&mut self, owner: Entity, value: &T) -> u64 {
        self.bytes.clear();
        let shape = self.append(owner, value);
        xxh3_64_with_seed(&self.bytes, shape.0)
    }

    /// Sets the hash of each of `rows` that has a value. `meanwhile` is called for each owner.
    ///
    /// Many values are encoded before any is hashed, since a processor stalls when it reads a word
    /// that it has just written in pieces.
    #[inline]
    pub fn hash_batch<T: Serialize>(
        &mut self,
        rows: &[(Entity, Option<&T>)],
        hashes: &mut [u64; BATCH],
        meanwhile: impl Fn(Entity),
    ) {
        /// Large values are hashed before they leave the first cache.
        const ENOUGH_BYTES: usize = 4096;
        let (mut ends, mut hashed) = ([0; BATCH], 0);
        while hashed < rows.len() {
            self.bytes.clear();
            let mut encoded = hashed;
            for ((&(owner, value), seed), end) in
                (rows[hashed..].iter().zip(&mut hashes[hashed..])).zip(&mut ends[hashed..])
            {
                meanwhile(owner);
                *seed = value.map_or(0, |value| self.append(owner, value).0);
                (*end, encoded) = (self.bytes.len(), encoded + 1);
                if *end >= ENOUGH_BYTES {
                    break;
                }
            }
            self.hash_pieces(&ends[hashed..encoded], &mut hashes[hashed..encoded]);
            hashed = encoded;
        }
    }

    /// Replaces each seed with the hash of the bytes up to its end.
    fn hash_pieces(&self, ends: &[usize], seeds: &mut [u64]) {
        let mut start = 0;
        for (&end, seed) in ends.iter().zip(seeds) {
            *seed = xxh3_64_with_seed(&self.bytes[start..end], *seed);
            start = end;
        }
    }

    /// The owner is encoded too, so that it shows if two entities exchange their values.
    #[inline]
    fn append<T: Serialize>(&mut self, owner: Entity, value: &T) -> Shape {
        self.bytes.extend_from_slice(&owner.to_bits().to_le_bytes());
        (value.serialize(&mut *self)).unwrap_or_else(|error| refuse(type_name::<T>(), &error))
    }

    #[inline]
    fn put(&mut self, shape: Shape, bytes: &[u8]) -> Outcome {
        self.bytes.extend_from_slice(bytes);
        Ok(shape)
    }

    #[inline]
    fn fields(&mut self, shape: Shape) -> Outcome<Fields<'_>> {
        Ok(Fields {
            encoder: self,
            shape,
            sum: 0,
        })
    }
}

#[cold]
fn refuse(ty: &str, Failure(cause): &Failure) -> ! {
    panic!("cannot checksum a `{ty}`, as its `Serialize` failed: {cause}")
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Failure(Box<str>);

type Outcome<T = Shape> = Result<T, Failure>;

impl ser::Error for Failure {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self(cause.to_string().into())
    }
}

macro_rules! integers {
    ($($method:ident $ty:ident $Tag:ident),*) => {$(
        #[inline]
        fn $method(self, value: $ty) -> Outcome {
            self.put(Shape::of(Tag::$Tag), &value.to_le_bytes())
        }
    )*};
}

type Name = &'static str;

// Whatever takes a name is always inlined, as only its caller knows the name as a constant.
impl<'a> Serializer for &'a mut Encoder {
    type Ok = Shape;
    type Error = Failure;
    type SerializeSeq = List<'a>;
    type SerializeMap = Map<'a>;
    type SerializeTuple = Fields<'a>;
    type SerializeTupleStruct = Fields<'a>;
    type SerializeTupleVariant = Fields<'a>;
    type SerializeStruct = Fields<'a>;
    type SerializeStructVariant = Fields<'a>;

    integers!(
        serialize_u8 u8 U8, serialize_u16 u16 U16, serialize_u32 u32 U32, serialize_u64 u64 U64,
        serialize_i8 i8 I8, serialize_i16 i16 I16, serialize_i32 i32 I32, serialize_i64 i64 I64,
        serialize_u128 u128 U128, serialize_i128 i128 I128
    );

    #[inline]
    fn serialize_bool(self, value: bool) -> Outcome {
        self.put(Shape::of(Tag::Bool), &[value.into()])
    }

    #[inline]
    fn serialize_char(self, value: char) -> Outcome {
        self.put(Shape::of(Tag::Char), &u32::from(value).to_le_bytes())
    }

    /// Processors disagree on the bits of a NaN. The two zeros stay apart, as they behave differently.
    #[inline]
    fn serialize_f32(self, value: f32) -> Outcome {
        let bits = if value.is_nan() { !0 } else { value.to_bits() };
        self.put(Shape::of(Tag::F32), &bits.to_le_bytes())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Outcome {
        let bits = if value.is_nan() { !0 } else { value.to_bits() };
        self.put(Shape::of(Tag::F64), &bits.to_le_bytes())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Outcome {
        self.put(
            Shape::of(Tag::Str).number(value.len() as u64),
            value.as_bytes(),
        )
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        self.put(Shape::of(Tag::Bytes).number(value.len() as u64), value)
    }

    #[inline]
    fn serialize_none(self) -> Outcome {
        Ok(Shape::of(Tag::None))
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        Ok(Shape::of(Tag::Some).part(value.serialize(self)?))
    }

    #[inline]
    fn serialize_unit(self) -> Outcome {
        Ok(Shape::of(Tag::Unit))
    }

    #[inline(always)]
    fn serialize_unit_struct(self, ty: Name) -> Outcome {
        Ok(Shape::of(Tag::UnitStruct).name(ty))
    }

    #[inline(always)]
    fn serialize_unit_variant(self, ty: Name, index: u32, name: Name) -> Outcome {
        Ok(Shape::of(Tag::UnitVariant).name(ty).variant(index, name))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, ty: Name, value: &T) -> Outcome {
        Ok(Shape::of(Tag::NewtypeStruct)
            .name(ty)
            .part(value.serialize(self)?))
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        ty: Name,
        index: u32,
        name: Name,
        value: &T,
    ) -> Outcome {
        let shape = Shape::of(Tag::NewtypeVariant).name(ty);
        Ok(shape.variant(index, name).part(value.serialize(self)?))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Outcome<List<'a>> {
        Ok(List {
            encoder: self,
            shape: Shape::of(Tag::Seq),
            latest: Shape::of(Tag::Skipped),
            length: 0,
        })
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Outcome<Map<'a>> {
        Ok(Map {
            start: self.bytes.len(),
            encoder: self,
            key: Shape::of(Tag::Skipped),
            sum: 0,
        })
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Outcome<Fields<'a>> {
        self.fields(Shape::of(Tag::Tuple))
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, ty: Name, _: usize) -> Outcome<Fields<'a>> {
        self.fields(Shape::of(Tag::TupleStruct).name(ty))
    }

    #[inline(always)]
    fn serialize_struct(self, ty: Name, _: usize) -> Outcome<Fields<'a>> {
        self.fields(Shape::of(Tag::Struct).name(ty))
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        ty: Name,
        index: u32,
        name: Name,
        _: usize,
    ) -> Outcome<Fields<'a>> {
        self.fields(Shape::of(Tag::TupleVariant).name(ty).variant(index, name))
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        ty: Name,
        index: u32,
        name: Name,
        _: usize,
    ) -> Outcome<Fields<'a>> {
        self.fields(Shape::of(Tag::StructVariant).name(ty).variant(index, name))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// A tuple, struct or variant. Its fields are terms of a sum, so that those of a fixed shape add up
/// to one constant, whatever varies between them.
pub(super) struct Fields<'a> {
    encoder: &'a mut Encoder,
    /// Of the type, and the count and names of its fields so far.
    shape: Shape,
    sum: u64,
}

impl Fields<'_> {
    #[inline(always)]
    fn add(&mut self, name: Name, field: Shape) -> Outcome<()> {
        self.shape = self.shape.name(name);
        self.sum = self.sum.wrapping_add(self.shape.part(field).0);
        Ok(())
    }
}

macro_rules! fields {
    ($($Trait:ident $method:ident($($key:ident)?) $name:expr),*) => {$(
        impl ser::$Trait for Fields<'_> {
            type Ok = Shape;
            type Error = Failure;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Outcome<()> {
                let field = value.serialize(&mut *self.encoder)?;
                self.add($name, field)
            }

            $(#[inline(always)]
            fn skip_field(&mut self, $key: Name) -> Outcome<()> {
                self.add($key, Shape::of(Tag::Skipped))
            })?

            #[inline]
            fn end(self) -> Outcome {
                Ok(self.shape.number(self.sum))
            }
        }
    )*};
}

fields!(
    SerializeTuple serialize_element() "",
    SerializeTupleStruct serialize_field() "",
    SerializeTupleVariant serialize_field() "",
    SerializeStruct serialize_field(key) key,
    SerializeStructVariant serialize_field(key) key
);

/// Most lists have elements of one shape, so it notes only where the shape changes.
pub(super) struct List<'a> {
    encoder: &'a mut Encoder,
    shape: Shape,
    /// The shape of the latest element. At first, one that no value has.
    latest: Shape,
    length: u64,
}

impl ser::SerializeSeq for List<'_> {
    type Ok = Shape;
    type Error = Failure;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let element = value.serialize(&mut *self.encoder)?;
        if element != self.latest {
            self.shape = self.shape.number(self.length).part(element);
            self.latest = element;
        }
        self.length += 1;
        Ok(())
    }

    #[inline]
    fn end(self) -> Outcome {
        Ok(self.shape.number(self.length))
    }
}

/// It becomes the sum of its entries' hashes, since a `HashMap` has another order in each process.
pub(super) struct Map<'a> {
    encoder: &'a mut Encoder,
    start: usize,
    /// The shape of the key whose value comes next.
    key: Shape,
    sum: u64,
}

impl ser::SerializeMap for Map<'_> {
    type Ok = Shape;
    type Error = Failure;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome<()> {
        self.key = key.serialize(&mut *self.encoder)?;
        Ok(())
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let value = value.serialize(&mut *self.encoder)?;
        let entry = Shape::of(Tag::Map).part(self.key).part(value);
        let bytes = &mut self.encoder.bytes;
        self.sum = (self.sum).wrapping_add(xxh3_64_with_seed(&bytes[self.start..], entry.0));
        bytes.truncate(self.start);
        Ok(())
    }

    #[inline]
    fn end(self) -> Outcome {
        (self.encoder).put(Shape::of(Tag::Map), &self.sum.to_le_bytes())
    }
}
