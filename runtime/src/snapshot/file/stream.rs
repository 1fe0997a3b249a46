//! The body of a save: MessagePack values, one after another, in one LZ4 frame.
//!
//! A *list* is any number of batches and then nil, and a *batch* is a byte string that holds an array.
//! So a list needs no count, and its items are parsed from a slice, which is faster than from a reader.

use std::{
    fmt,
    io::{self, BufWriter, Read, Take, Write},
    marker::PhantomData,
    vec,
};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use rmp_serde::{decode::ReadReader, encode};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned, Visitor},
    ser::Error as _,
};

use super::{
    bounded::Bounded,
    checked::Checked,
    envelope::{Body, Chunks},
};
use crate::snapshot::LoadError;

/// A batch ends at whichever of these it reaches first.
const BATCH_ITEMS: u16 = 1024;
const BATCH_BYTES: usize = 32 << 10;

/// MessagePack's mark for an array with a count of 16 bits.
const ARRAY: u8 = 0xdc;

/// What a world takes for an id, which compresses to almost nothing.
const BYTES_PER_ID: u64 = 20;

pub(super) const IN_MEMORY: &str = "plain data can be written to memory";

pub(super) type Written = Result<(), encode::Error>;

/// Counts the bytes on their way to be compressed.
struct Counted(FrameEncoder<Chunks>, u64);

impl Write for Counted {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0.write(bytes)).inspect(|&count| self.1 += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn encode(writer: impl Write, value: &impl Serialize) -> Written {
    let mut serializer = encode::Serializer::new(writer).with_struct_map();
    value.serialize(Checked::new(&mut serializer))
}

pub(super) struct Output {
    frame: BufWriter<Counted>,
    /// The array of the open batch, and how many items that has.
    batch: Vec<u8>,
    items: u16,
}

impl Output {
    pub fn new() -> Self {
        let info = FrameInfo::new().block_size(BlockSize::Max64KB);
        let frame = FrameEncoder::with_frame_info(info, Chunks::default());
        Self {
            frame: BufWriter::new(Counted(frame, 0)),
            batch: vec![ARRAY, 0, 0],
            items: 0,
        }
    }

    pub fn value(&mut self, value: &impl Serialize) -> Written {
        encode(&mut self.frame, value)
    }

    /// Adds an item to the list that `end_list` will end.
    #[inline]
    pub fn item(&mut self, item: &impl Serialize) -> Written {
        encode(&mut self.batch, item)?;
        self.items += 1;
        if self.items == BATCH_ITEMS || self.batch.len() >= BATCH_BYTES {
            self.end_batch()?;
        }
        Ok(())
    }

    fn end_batch(&mut self) -> Written {
        if u32::try_from(self.batch.len()).is_err() {
            return Err(encode::Error::custom("one value takes over 4 GiB"));
        }
        self.batch[1..3].copy_from_slice(&std::mem::take(&mut self.items).to_be_bytes());
        encode::Serializer::new(&mut self.frame).serialize_bytes(&self.batch)?;
        self.batch.truncate(3);
        Ok(())
    }

    pub fn end_list(&mut self) -> Written {
        if self.items != 0 {
            self.end_batch()?;
        }
        self.value(&())
    }

    pub fn list(&mut self, items: impl IntoIterator<Item: Serialize>) -> Written {
        items.into_iter().try_for_each(|item| self.item(&item))?;
        self.end_list()
    }

    pub fn count_ids(&mut self, count: u64) {
        self.frame.get_mut().1 += count * BYTES_PER_ID;
    }

    pub fn finish(self) -> Body {
        let Counted(frame, size) = self.frame.into_inner().ok().expect(IN_MEMORY);
        let compressed = frame.finish().expect(IN_MEMORY);
        Body { compressed, size }
    }
}

pub(super) struct Input {
    /// It ends at the size that the header gave, whatever the frame expands to.
    decoder: rmp_serde::Deserializer<ReadReader<Take<FrameDecoder<Chunks>>>>,
    /// For errors: the part that is being read, and the name of the type in it, if any.
    pub part: &'static str,
    pub name: Option<String>,
}

impl Input {
    pub fn new(body: Body) -> Self {
        let frame = FrameDecoder::new(body.compressed).take(body.size);
        Self {
            decoder: rmp_serde::Deserializer::new(frame),
            part: "the tables",
            name: None,
        }
    }

    #[cold]
    fn unreadable(&self, error: &dyn fmt::Display) -> LoadError {
        LoadError::Unreadable {
            name: self.name.clone(),
            cause: format!("in {}: {error}", self.part),
        }
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, LoadError> {
        T::deserialize(Bounded::new(&mut self.decoder)).map_err(|error| self.unreadable(&error))
    }

    /// The next batch of a list, or `None` at its end.
    pub fn batch<T: DeserializeOwned>(&mut self) -> Result<Option<Vec<T>>, LoadError> {
        (self.decoder.deserialize_any(Batch(PhantomData))).map_err(|error| self.unreadable(&error))
    }

    /// Gives the items of a list, one at each call. It must not be called again after `None`.
    pub fn items<T: DeserializeOwned>(&mut self) -> impl FnMut() -> Result<Option<T>, LoadError> {
        let mut batch = vec::IntoIter::default();
        move || {
            loop {
                if let Some(item) = batch.next() {
                    return Ok(Some(item));
                }
                match self.batch()? {
                    Some(next) => batch = next.into_iter(),
                    None => return Ok(None),
                }
            }
        }
    }

    /// Hands each batch of a list to `take`.
    pub fn batches<T: DeserializeOwned>(
        &mut self,
        mut take: impl FnMut(Vec<T>),
    ) -> Result<(), LoadError> {
        while let Some(batch) = self.batch()? {
            take(batch);
        }
        Ok(())
    }

    pub fn count_ids(&mut self, count: u64) -> Result<(), LoadError> {
        let frame = self.decoder.get_mut();
        let left = frame
            .limit()
            .checked_sub(count.saturating_mul(BYTES_PER_ID));
        frame.set_limit(
            left.ok_or_else(|| LoadError::corrupt("it has more ids than its size allows"))?,
        );
        Ok(())
    }

    pub fn finish(self) -> Result<(), LoadError> {
        match self.decoder.get_ref().limit() {
            0 => Ok(()),
            _ => Err(LoadError::corrupt("its contents end before its size does")),
        }
    }
}

struct Batch<T>(PhantomData<T>);

impl<T: DeserializeOwned> Visitor<'_> for Batch<T> {
    type Value = Option<Vec<T>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a batch of up to {BATCH_ITEMS} items")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        match *bytes {
            [ARRAY, high, low, ..] if u16::from_be_bytes([high, low]) <= BATCH_ITEMS => {
                let mut array = rmp_serde::Deserializer::from_read_ref(bytes);
                let items = Vec::deserialize(Bounded::new(&mut array));
                items.map(Some).map_err(E::custom)
            }
            _ => Err(E::invalid_value(de::Unexpected::Other("bytes"), &self)),
        }
    }
}
