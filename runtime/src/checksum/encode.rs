//! Turns a value into bytes that are the same on every platform, and hashes them.
//!
//! Numbers are little-endian, and serde has already widened `usize`. Whatever varies in length
//! starts with its length, so that no two values of a type have the same bytes. The exception
//! is `skip_serializing_if` in a tuple struct or variant, where serde does not tell of the gap.

use std::{any::type_name, error::Error, fmt};

use serde::{Serialize, Serializer, ser};
use xxhash_rust::xxh3::xxh3_64;

use crate::entity::Entity;

#[derive(Default)]
pub(super) struct Encoder {
    bytes: Vec<u8>,
}

impl Encoder {
    /// The owner is hashed too, so that it shows if two entities exchange their values.
    #[inline]
    pub fn hash<T: Serialize>(&mut self, owner: Entity, value: &T) -> u64 {
        self.bytes.clear();
        if let Err(error) = (owner, value).serialize(&mut *self) {
            refuse(type_name::<T>(), &error);
        }
        xxh3_64(&self.bytes)
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) -> Outcome {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }
}

#[cold]
fn refuse(ty: &str, Failure(cause): &Failure) -> ! {
    panic!("cannot checksum a `{ty}`, as its `Serialize` failed: {cause}")
}

#[derive(Debug)]
pub(super) struct Failure(Box<str>);

type Outcome<T = ()> = Result<T, Failure>;

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Failure {}

impl ser::Error for Failure {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self(cause.to_string().into())
    }
}

macro_rules! integers {
    ($($method:ident $ty:ty),*) => {$(
        #[inline]
        fn $method(self, value: $ty) -> Outcome {
            self.put(&value.to_le_bytes())
        }
    )*};
}

type Name = &'static str;

impl<'a> Serializer for &'a mut Encoder {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = List<'a>;
    type SerializeMap = Map<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers!(
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128
    );

    #[inline]
    fn serialize_bool(self, value: bool) -> Outcome {
        self.serialize_u8(value.into())
    }

    #[inline]
    fn serialize_char(self, value: char) -> Outcome {
        self.serialize_u32(value.into())
    }

    /// Processors disagree on the bits of a NaN. The two zeros stay apart, as they behave differently.
    #[inline]
    fn serialize_f32(self, value: f32) -> Outcome {
        self.serialize_u32(if value.is_nan() { !0 } else { value.to_bits() })
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Outcome {
        self.serialize_u64(if value.is_nan() { !0 } else { value.to_bits() })
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Outcome {
        self.serialize_bytes(value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        self.serialize_u64(value.len() as u64)?;
        self.put(value)
    }

    #[inline]
    fn serialize_none(self) -> Outcome {
        self.serialize_u8(0)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        (1_u8, value).serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Outcome {
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: Name) -> Outcome {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: Name, variant: u32, _: Name) -> Outcome {
        self.serialize_u32(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Outcome {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        variant: u32,
        _: Name,
        value: &T,
    ) -> Outcome {
        (variant, value).serialize(self)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Outcome<List<'a>> {
        let start = self.bytes.len();
        self.serialize_u64(0)?;
        Ok(List {
            encoder: self,
            start,
            length: 0,
        })
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Outcome<Map<'a>> {
        Ok(Map {
            start: self.bytes.len(),
            encoder: self,
            sum: 0,
        })
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, _: Name, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_variant(self, _: Name, variant: u32, _: Name, _: usize) -> Outcome<Self> {
        self.serialize_u32(variant).map(|()| self)
    }

    #[inline]
    fn serialize_struct_variant(self, _: Name, variant: u32, _: Name, _: usize) -> Outcome<Self> {
        self.serialize_u32(variant).map(|()| self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Implements a serde trait whose fields simply follow each other.
macro_rules! fields {
    ($($Trait:ident $method:ident $($Key:ty)?),*) => {$(
        impl ser::$Trait for &mut Encoder {
            type Ok = ();
            type Error = Failure;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $Key,)? value: &T) -> Outcome {
                value.serialize(&mut **self)
            }

            // Otherwise the next field could be taken for the skipped one. The mark is no length, or
            // a string that held the key could be.
            $(fn skip_field(&mut self, key: $Key) -> Outcome {
                (u64::MAX, key).serialize(&mut **self)
            })?

            #[inline]
            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

fields!(
    SerializeTuple serialize_element,
    SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field,
    SerializeStruct serialize_field Name,
    SerializeStructVariant serialize_field Name
);

/// Its length may be unknown at first, and is filled in at `start` when it ends.
pub(super) struct List<'a> {
    encoder: &'a mut Encoder,
    start: usize,
    length: u64,
}

impl ser::SerializeSeq for List<'_> {
    type Ok = ();
    type Error = Failure;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        self.length += 1;
        value.serialize(&mut *self.encoder)
    }

    #[inline]
    fn end(self) -> Outcome {
        let length = self.length.to_le_bytes();
        self.encoder.bytes[self.start..][..length.len()].copy_from_slice(&length);
        Ok(())
    }
}

/// It becomes the sum of its entries' hashes, since a `HashMap` has another order in each process.
pub(super) struct Map<'a> {
    encoder: &'a mut Encoder,
    start: usize,
    sum: u64,
}

impl ser::SerializeMap for Map<'_> {
    type Ok = ();
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        key.serialize(&mut *self.encoder)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(&mut *self.encoder)?;
        let bytes = &mut self.encoder.bytes;
        self.sum = self.sum.wrapping_add(xxh3_64(&bytes[self.start..]));
        bytes.truncate(self.start);
        Ok(())
    }

    fn end(self) -> Outcome {
        self.encoder.serialize_u64(self.sum)
    }
}
