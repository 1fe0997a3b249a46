//! Postcard's serializer, with a watch for what it would get wrong without an error.

use foldhash::HashSet;
use postcard::{Error, Result, ser_flavors::Flavor};
use serde::{Serialize, Serializer, ser};

/// The name of an enum, the name of one of its variants, and the number that is written for that.
pub(super) type Variant = (&'static str, &'static str, u32);

/// Appends `value` as postcard, and lists the variants in it that are not `trusted`, sorted.
/// `None` if it has skipped a field, or cannot be written.
pub(super) fn write_compact(
    value: &impl Serialize,
    out: &mut Vec<u8>,
    trusted: &HashSet<Variant>,
) -> Option<Vec<Variant>> {
    let mut watcher = Watcher {
        postcard: postcard::Serializer {
            output: Append(out),
        },
        trusted,
        doubted: Vec::new(),
    };
    value.serialize(&mut watcher).ok()?;
    Some(watcher.doubted)
}

struct Append<'a>(&'a mut Vec<u8>);

impl Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> Result<()> {
        self.0.push(byte);
        Ok(())
    }

    fn finalize(self) -> Result<()> {
        Ok(())
    }
}

/// Postcard writes only a prefix for a compound value, and then its members as they are. So the watcher
/// leaves each prefix to it, and visits the members itself.
struct Watcher<'a> {
    postcard: postcard::Serializer<Append<'a>>,
    trusted: &'a HashSet<Variant>,
    doubted: Vec<Variant>,
}

type Name = &'static str;

impl Watcher<'_> {
    fn variant(&mut self, name: Name, number: u32, variant: Name) -> Result<&mut Self> {
        let key = (name, variant, number);
        if !self.trusted.contains(&key)
            && let Err(place) = self.doubted.binary_search(&key)
        {
            self.doubted.insert(place, key);
        }
        self.postcard
            .serialize_unit_variant(name, number, variant)?;
        Ok(self)
    }
}

macro_rules! leave_to_postcard {
    ($($method:ident($($argument:ident: $type:ty)?))*) => {$(
        #[inline]
        fn $method(self $(, $argument: $type)?) -> Result<()> {
            self.postcard.$method($($argument)?)
        }
    )*};
}

impl Serializer for &mut Watcher<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    leave_to_postcard! {
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64) serialize_i128(v: i128)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64) serialize_u128(v: u128)
        serialize_bool(v: bool) serialize_f32(v: f32) serialize_f64(v: f64)
        serialize_char(v: char) serialize_str(v: &str) serialize_bytes(v: &[u8])
        serialize_none() serialize_unit() serialize_unit_struct(name: Name)
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        self.postcard.serialize_some(&())?;
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Self> {
        self.postcard.serialize_seq(len)?;
        Ok(self)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Self> {
        self.postcard.serialize_map(len)?;
        Ok(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_unit_variant(self, name: Name, number: u32, variant: Name) -> Result<()> {
        self.variant(name, number, variant).map(drop)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        number: u32,
        variant: Name,
        value: &T,
    ) -> Result<()> {
        value.serialize(self.variant(name, number, variant)?)
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        number: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self> {
        self.variant(name, number, variant)
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        number: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self> {
        self.variant(name, number, variant)
    }
}

macro_rules! visit_members {
    ($($trait:ident: $($method:ident($($name:ty)?))+ $(, $skip:ident)?;)*) => {$(
        impl ser::$trait for &mut Watcher<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<()> {
                value.serialize(&mut **self)
            })+

            $(fn $skip(&mut self, _: Name) -> Result<()> {
                Err(Error::WontImplement)
            })?

            fn end(self) -> Result<()> {
                Ok(())
            }
        }
    )*};
}

visit_members! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(Name), skip_field;
    SerializeStructVariant: serialize_field(Name), skip_field;
}
