//! A serialiser around MessagePack's, which refuses what would not come back as it is.

use std::fmt::Display;

use serde::{
    Serialize, Serializer,
    ser::{self, Error},
};

use super::MAX_DEPTH;

/// A serialiser, one of its compounds or a value, with its place in the whole.
pub(super) struct Checked<T> {
    inner: T,
    place: Place,
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: u16,
    /// Whether nothing has been written since a `Some`, which itself writes nothing.
    in_some: bool,
}

impl Place {
    #[inline]
    fn down<E: Error>(self, levels: u16, in_some: bool) -> Result<Self, E> {
        match self.depth + levels {
            depth @ ..=MAX_DEPTH => Ok(Self { depth, in_some }),
            _ => Err(E::custom(format_args!(
                "it nests deeper than {MAX_DEPTH} levels; keep such a chain in a `Vec`"
            ))),
        }
    }

    #[inline]
    fn of<T>(self, inner: T) -> Checked<T> {
        Checked { inner, place: self }
    }
}

impl<S> Checked<S> {
    #[inline]
    pub fn new(serializer: S) -> Self {
        Place::default().of(serializer)
    }
}

impl<T: Serialize + ?Sized> Serialize for Checked<&T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(self.place.of(serializer))
    }
}

macro_rules! leaves {
    ($($method:ident($($name:ident: $ty:ty),*))*) => {$(
        #[inline]
        fn $method(self, $($name: $ty),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($name),*)
        }
    )*};
}

macro_rules! compounds {
    ($($levels:literal $method:ident($($name:ident: $ty:ty),*) $Compound:ident)*) => {$(
        type $Compound = Checked<S::$Compound>;

        #[inline]
        fn $method(self, $($name: $ty),*) -> Result<Self::$Compound, S::Error> {
            Ok(self.place.down($levels, false)?.of(self.inner.$method($($name),*)?))
        }
    )*};
}

type Name = &'static str;

impl<S: Serializer> Serializer for Checked<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    leaves! {
        serialize_bool(v: bool) serialize_char(v: char) serialize_str(v: &str) serialize_bytes(v: &[u8])
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64)
        serialize_i128(v: i128) serialize_u128(v: u128) serialize_f32(v: f32) serialize_f64(v: f64)
        serialize_unit_struct(name: Name)
        serialize_unit_variant(name: Name, index: u32, variant: Name)
    }

    // A variant with fields is a map around them.
    compounds! {
        1 serialize_seq(len: Option<usize>) SerializeSeq
        1 serialize_map(len: Option<usize>) SerializeMap
        1 serialize_tuple(len: usize) SerializeTuple
        1 serialize_tuple_struct(name: Name, len: usize) SerializeTupleStruct
        1 serialize_struct(name: Name, len: usize) SerializeStruct
        2 serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize) SerializeTupleVariant
        2 serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize) SerializeStructVariant
    }

    /// MessagePack writes both as nil.
    #[inline]
    fn serialize_none(self) -> Result<S::Ok, S::Error> {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit(self) -> Result<S::Ok, S::Error> {
        if self.place.in_some {
            return Err(Error::custom(
                "a `Some` of what is written as nil, such as `Some(None)` or `Some(())`, would come back as `None`; use an enum of your own",
            ));
        }
        self.inner.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        (self.inner).serialize_some(&self.place.down(1, true)?.of(value))
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let place = self.place.down(1, self.place.in_some)?;
        self.inner.serialize_newtype_struct(name, &place.of(value))
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let value = self.place.down(1, false)?.of(value);
        (self.inner).serialize_newtype_variant(name, index, variant, &value)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.collect_str(value)
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! members {
    ($($Compound:ident { $($method:ident($($key:ident)?))* })*) => {$(
        impl<C: ser::$Compound> ser::$Compound for Checked<C> {
            type Ok = C::Ok;
            type Error = C::Error;

            $(
                #[inline]
                fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), C::Error> {
                    self.inner.$method($($key,)? &self.place.of(value))
                }
            )*

            #[inline]
            fn end(self) -> Result<C::Ok, C::Error> {
                self.inner.end()
            }
        }
    )*};
}

members! {
    SerializeSeq { serialize_element() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
