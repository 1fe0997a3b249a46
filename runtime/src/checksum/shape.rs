//! A running hash of all that serde tells of a value besides its numbers and text: kinds, names,
//! variants and lengths.
//!
//! It is plain arithmetic on values, and always inlined. So for a type whose shape is fixed, the
//! compiler works it out, and it costs nothing at run time.

/// What serde calls a value, or a field that it leaves out.
#[derive(Clone, Copy)]
pub(super) enum Tag {
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Bool,
    Char,
    Str,
    Bytes,
    None,
    Some,
    Unit,
    UnitStruct,
    UnitVariant,
    NewtypeStruct,
    NewtypeVariant,
    Tuple,
    TupleStruct,
    TupleVariant,
    Struct,
    StructVariant,
    Seq,
    Map,
    Skipped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape(pub u64);

/// 2^64 over the golden ratio. It is odd, so multiplying by it loses nothing.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

impl Shape {
    #[inline(always)]
    pub fn of(kind: Tag) -> Self {
        Self(SPREAD).number(kind as u64)
    }

    /// Order matters, and a change of either side alone always changes the result.
    #[inline(always)]
    pub fn number(self, number: u64) -> Self {
        let spread = (self.0.rotate_left(23) ^ number).wrapping_mul(SPREAD);
        Self(spread ^ (spread >> 32))
    }

    #[inline(always)]
    pub fn part(self, part: Self) -> Self {
        self.number(part.0)
    }

    /// It takes eight bytes at a time, so that the loop is short enough to be unrolled.
    #[inline(always)]
    pub fn name(self, name: &'static str) -> Self {
        let (words, rest) = name.as_bytes().as_chunks();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        // Apart from `self`, so that it is a constant even after a part that varies.
        let mut hash = Self::of(Tag::Str).number(name.len() as u64);
        for &word in words {
            hash = hash.number(u64::from_le_bytes(word));
        }
        self.part(hash.number(u64::from_le_bytes(last)))
    }

    #[inline(always)]
    pub fn variant(self, index: u32, name: &'static str) -> Self {
        self.number(index.into()).name(name)
    }
}
