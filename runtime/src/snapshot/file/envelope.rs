//! The header of a save, and the checksums that are verified before anything is parsed.

use std::{
    collections::VecDeque,
    io::{self, Cursor, Read, Write},
};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::snapshot::{LoadError, format};

/// No text starts with its first byte, and a transfer that converts line ends alters its last two.
const MAGIC: [u8; 8] = *b"\x89PGMRK\r\n";

/// It must rise with any change to the format, and the older ones must still be read.
const VERSION: u64 = 2;

/// The magic, the version, the body's length, size and checksum, and the checksum of those. Each has
/// 8 bytes. Later versions must keep the first two and the last, so that they are told from damage.
type Header = [[u8; 8]; 6];

const HEADER: usize = size_of::<Header>();
const CHUNK: usize = 64 << 10;

/// All that follows the header.
pub(super) struct Body {
    pub compressed: Chunks,
    /// What it counts for against a limit.
    pub size: u64,
}

/// A queue of bytes that grows without copying, and frees what has been read.
#[derive(Default)]
pub(super) struct Chunks(VecDeque<Cursor<Vec<u8>>>);

impl Chunks {
    fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|chunk| &chunk.get_ref()[..])
    }

    fn checksum(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        self.parts().for_each(|part| hasher.update(part));
        hasher.digest()
    }
}

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(last) = self.0.back_mut().filter(|it| it.get_ref().len() < CHUNK) else {
            self.0.push_back(Cursor::new(Vec::with_capacity(CHUNK)));
            return self.write(bytes);
        };
        let room = CHUNK - last.get_ref().len();
        last.get_mut().write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.0).pop_front_if(|it| it.position() == it.get_ref().len() as u64);
        self.0.front_mut().map_or(Ok(0), |it| it.read(buffer))
    }
}

fn checksum_of(header: &Header) -> [u8; 8] {
    xxh3_64(header[..5].as_flattened()).to_le_bytes()
}

pub(super) fn write(Body { compressed, size }: Body, writer: &mut dyn Write) -> io::Result<()> {
    let length = compressed.parts().map(|part| part.len() as u64).sum();
    let mut header = [0, VERSION, length, size, compressed.checksum(), 0].map(u64::to_le_bytes);
    header[0] = MAGIC;
    header[5] = checksum_of(&header);
    writer.write_all(header.as_flattened())?;
    for chunk in compressed.0 {
        writer.write_all(chunk.get_ref())?;
    }
    writer.flush()
}

/// It allocates for what the reader gives, and never for what the header claims.
pub(super) fn read(reader: &mut dyn Read, limit: u64) -> Result<Body, LoadError> {
    let [_, version, length, size, checksum, _] = parse_header(&read_up_to(reader, HEADER)?)?;
    if version > VERSION {
        let version = version.try_into().unwrap_or(u32::MAX);
        return Err(LoadError::Newer { version });
    }
    // An LZ4 frame adds under 32 bytes, and 4 for each block that it cannot shorten.
    if version < VERSION || length > size.saturating_add(size / 1024 + 64) {
        return Err(LoadError::corrupt("no release writes such a header"));
    }
    if size > limit {
        return Err(LoadError::TooLarge { size, limit });
    }
    let (mut compressed, mut done) = (Chunks::default(), 0);
    while done < length {
        let wanted = (length - done).min(CHUNK as u64) as usize;
        let chunk = read_up_to(reader, wanted)?;
        done += chunk.len() as u64;
        if chunk.len() < wanted {
            let length = HEADER as u64 + done;
            return Err(LoadError::CutShort { length });
        }
        compressed.0.push_back(Cursor::new(chunk));
    }
    if compressed.checksum() != checksum {
        return Err(LoadError::Damaged);
    }
    Ok(Body { compressed, size })
}

fn read_up_to(reader: &mut dyn Read, count: usize) -> Result<Vec<u8>, LoadError> {
    let mut bytes = Vec::with_capacity(count);
    match reader.take(count as u64).read_to_end(&mut bytes) {
        Ok(_) => Ok(bytes),
        Err(error) => Err(LoadError::Io {
            kind: error.kind(),
            cause: error.to_string(),
        }),
    }
}

fn parse_header(start: &[u8]) -> Result<[u64; 6], LoadError> {
    let has_magic = start.iter().zip(MAGIC).all(|(&found, byte)| found == byte);
    let Ok(mut header) = Header::try_from(start.as_chunks().0) else {
        let length = start.len() as u64;
        return Err(if has_magic {
            LoadError::CutShort { length }
        } else {
            other_kind(start)
        });
    };
    // If only the magic is wrong, this is a save all the same.
    header[0] = MAGIC;
    match (has_magic, checksum_of(&header) == header[5]) {
        (true, true) => Ok(header.map(u64::from_le_bytes)),
        (false, false) => Err(other_kind(start)),
        _ => Err(LoadError::Damaged),
    }
}

fn other_kind(start: &[u8]) -> LoadError {
    if is_format_one(start) {
        return LoadError::FormatOne;
    }
    LoadError::NotASnapshot {
        cause: "it is a file of another kind, and not a save".into(),
    }
}

/// Serde formats write the first word of format 1 as it is, after a few bytes of their own. The
/// version that follows, as a digit or in binary, tells it from a text that starts with that word.
fn is_format_one(start: &[u8]) -> bool {
    let word = format::MAGIC.as_bytes();
    let Some(at) = start.windows(word.len()).position(|found| found == word) else {
        return false;
    };
    let opens = match &start[..at] {
        [] => false,
        // CBOR's mark for a string of this length happens to be a letter.
        [.., 0x88, b'h'] => true,
        before => !before.iter().any(u8::is_ascii_alphabetic),
    };
    let mut after = start[at + word.len()..].iter();
    let version = after.find(|byte| !byte.is_ascii_whitespace() && !byte.is_ascii_punctuation());
    opens && matches!(version, Some(b'1' | 0 | 1))
}
