//! Finds out whether a save failed because of a value or of the writer. A format's error does not say.

use std::fmt::{Display, Error};

use serde::{Serialize, Serializer, ser};

/// A serialiser that writes nothing. It fails where a value's own `Serialize` does, and at what
/// formats are known to refuse: in text, a map's key that is not a scalar, and in binary, a list or
/// map of unknown length.
#[derive(Clone, Copy)]
pub(super) struct DryRun {
    is_text: bool,
    needs_scalar: bool,
}

impl DryRun {
    pub fn new(is_text: bool) -> Self {
        Self {
            is_text,
            needs_scalar: false,
        }
    }

    fn compound(self) -> Result<Self, Error> {
        (!self.needs_scalar).then_some(self).ok_or(Error)
    }

    fn collection(self, length: Option<usize>) -> Result<Self, Error> {
        if self.is_text || length.is_some() {
            self.compound()
        } else {
            Err(Error)
        }
    }
}

macro_rules! scalars {
    ($($method:ident($($ty:ty),*))*) => {$(
        fn $method(self, $(_: $ty),*) -> Result<(), Error> {
            Ok(())
        }
    )*};
}

macro_rules! leaves {
    ($($method:ident($($ty:ty),*))*) => {$(
        fn $method(self, $(_: $ty),*) -> Result<(), Error> {
            self.compound().map(drop)
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($($ty:ty),*))*) => {$(
        fn $method(self, $(_: $ty),*) -> Result<Self, Error> {
            self.compound()
        }
    )*};
}

impl Serializer for DryRun {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128)
        serialize_unit_variant(&'static str, u32, &'static str)
    }

    leaves! {
        serialize_bytes(&[u8]) serialize_none() serialize_unit() serialize_unit_struct(&'static str)
    }

    compounds! {
        serialize_tuple(usize)
        serialize_tuple_struct(&'static str, usize)
        serialize_tuple_variant(&'static str, u32, &'static str, usize)
        serialize_struct(&'static str, usize)
        serialize_struct_variant(&'static str, u32, &'static str, usize)
    }

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        (value.is_finite() || !self.needs_scalar)
            .then_some(())
            .ok_or(Error)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.compound()?)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self, Error> {
        self.collection(length)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self, Error> {
        self.collection(length)
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Result<(), Error> {
        Ok(())
    }

    fn is_human_readable(&self) -> bool {
        self.is_text
    }
}

macro_rules! members {
    ($($kind:ident::$method:ident($($name:ty)?))*) => {$(
        impl ser::$kind for DryRun {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<(), Error> {
                value.serialize(*self)
            }

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

members! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(&'static str)
    SerializeStructVariant::serialize_field(&'static str)
}

impl ser::SerializeMap for DryRun {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        key.serialize(Self {
            needs_scalar: self.is_text,
            ..*self
        })
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(*self)
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}
