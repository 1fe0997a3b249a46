//! A deserialiser around MessagePack's, which bounds the stack and what a claimed length allocates.
//!
//! rmp-serde has a limit on depth, but that counts neither enums nor options.

use std::fmt;

use serde::{
    Deserializer,
    de::{DeserializeSeed, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor},
};

use super::MAX_DEPTH;

/// The array of a batch is a level that saving does not count, and so is a variant without fields.
const SPARE_LEVELS: u16 = 2;

/// The most items that a collection is told to expect.
const TRUSTED_LENGTH: usize = 1024;

/// A deserialiser, or anything that it hands on, with how many more levels may follow.
pub(super) struct Bounded<T>(T, u16);

impl<D> Bounded<D> {
    #[inline]
    pub fn new(deserializer: D) -> Self {
        Self(deserializer, MAX_DEPTH + SPARE_LEVELS)
    }
}

#[inline]
fn down<T, E: Error>(inner: T, levels: u16) -> Result<Bounded<T>, E> {
    match levels.checked_sub(1) {
        Some(levels) => Ok(Bounded(inner, levels)),
        None => Err(E::custom(format_args!(
            "it nests deeper than {MAX_DEPTH} levels"
        ))),
    }
}

type Name = &'static str;

macro_rules! requests {
    ($($method:ident($($name:ident: $ty:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($name: $ty,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.0.$method($($name,)* Bounded(visitor, self.1))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Bounded<D> {
    type Error = D::Error;

    requests! {
        deserialize_any() deserialize_ignored_any() deserialize_identifier() deserialize_bool()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_option() deserialize_unit()
        deserialize_seq() deserialize_map() deserialize_tuple(len: usize)
        deserialize_unit_struct(name: Name) deserialize_newtype_struct(name: Name)
        deserialize_tuple_struct(name: Name, len: usize)
        deserialize_struct(name: Name, fields: &'static [Name])
        deserialize_enum(name: Name, variants: &'static [Name])
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! leaves {
    ($($method:ident($($value:ident: $ty:ty)?))*) => {$(
        #[inline]
        fn $method<E: Error>(self $(, $value: $ty)?) -> Result<V::Value, E> {
            self.0.$method($($value)?)
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($Access:ident))*) => {$(
        #[inline]
        fn $method<A: $Access<'de>>(self, access: A) -> Result<V::Value, A::Error> {
            self.0.$method(down(access, self.1)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Bounded<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    leaves! {
        visit_none() visit_unit() visit_bool(v: bool) visit_char(v: char)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
        visit_f32(v: f32) visit_f64(v: f64)
        visit_str(v: &str) visit_borrowed_str(v: &'de str) visit_string(v: String)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_byte_buf(v: Vec<u8>)
    }

    compounds! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Bounded<S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Bounded(deserializer, self.1))
    }
}

macro_rules! members {
    ($($method:ident -> $Output:ty;)*) => {$(
        #[inline]
        fn $method<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<$Output, A::Error> {
            self.0.$method(Bounded(seed, self.1))
        }
    )*

        #[inline]
        fn size_hint(&self) -> Option<usize> {
            self.0.size_hint().map(|len| len.min(TRUSTED_LENGTH))
        }
    };
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Bounded<A> {
    type Error = A::Error;

    members! { next_element_seed -> Option<S::Value>; }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Bounded<A> {
    type Error = A::Error;

    members! { next_key_seed -> Option<S::Value>; next_value_seed -> S::Value; }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Bounded<A> {
    type Error = A::Error;
    type Variant = Bounded<A::Variant>;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, variant) = self.0.variant_seed(Bounded(seed, self.1))?;
        Ok((name, Bounded(variant, self.1)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Bounded<A> {
    type Error = A::Error;

    requests! { tuple_variant(len: usize) struct_variant(fields: &'static [Name]) }

    #[inline]
    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Bounded(seed, self.1))
    }
}
