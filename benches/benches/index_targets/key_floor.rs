//! The floor of key writes: plain arrays with an id directory, stamps and a journal, and a hash
//! table of chains that catches up before the look-up.

use std::iter::{repeat_n, successors};

use pagemark_harness::memory::prefetch;
use pagemark_workloads::directory::{Directory, Id, append};

use super::upkeep::Engine;
use crate::{ENTITIES, key};

const BUCKET_BITS: u32 = 21;
const END: u32 = u32::MAX;

/// A row's place in the table.
#[derive(Clone, Copy)]
struct Link {
    bucket: u32,
    next: u32,
}

#[derive(Default)]
pub struct Chains {
    directory: Directory,
    keys: Vec<u64>,
    stamps: Vec<u32>,
    frame: u32,
    journal: Vec<usize>,
    /// The first row of each bucket.
    heads: Vec<u32>,
    links: Vec<Link>,
}

fn bucket_of(key: u64) -> usize {
    ((key ^ key >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> (64 - BUCKET_BITS)) as usize
}

impl Chains {
    pub fn new() -> (Self, Vec<Id>) {
        let mut this = Self {
            directory: Directory::of_rows(ENTITIES),
            ..Self::default()
        };
        append(&mut this.keys, (0..ENTITIES).map(key));
        append(&mut this.stamps, repeat_n(0, ENTITIES));
        append(&mut this.heads, repeat_n(END, 1 << BUCKET_BITS));
        append(
            &mut this.links,
            repeat_n(
                Link {
                    bucket: 0,
                    next: END,
                },
                ENTITIES,
            ),
        );
        (0..ENTITIES).for_each(|row| this.link(row));
        (this, (0..ENTITIES as u32).map(Id::first_at).collect())
    }

    fn link(&mut self, row: usize) {
        let bucket = bucket_of(self.keys[row]);
        self.links[row] = Link {
            bucket: bucket as u32,
            next: self.heads[bucket],
        };
        self.heads[bucket] = row as u32;
    }

    fn unlink(&mut self, row: usize) {
        let Link { bucket, next } = self.links[row];
        let mut pointer = &mut self.heads[bucket as usize];
        while *pointer as usize != row {
            let earlier = *pointer as usize;
            pointer = &mut self.links[earlier].next;
        }
        *pointer = next;
    }

    fn catch_up(&mut self) {
        for &row in &self.journal {
            prefetch(&self.heads, self.links[row].bucket as usize);
            prefetch(&self.heads, bucket_of(self.keys[row]));
        }
        while let Some(row) = self.journal.pop() {
            self.unlink(row);
            self.link(row);
        }
    }
}

impl Engine for Chains {
    type Entity = Id;

    fn frame(&mut self, written: &[Id], keys: &[u64], sought: u64) -> Option<Id> {
        self.frame += 1;
        for (at, (&id, &key)) in written.iter().zip(keys).enumerate() {
            if let Some(row) = self.directory.look_ahead(written, at, |&id| id) {
                prefetch(&self.keys, row);
                prefetch(&self.stamps, row);
                prefetch(&self.links, row);
            }
            let row = self.directory.place(id);
            self.keys[row] = key;
            if self.stamps[row] != self.frame {
                self.stamps[row] = self.frame;
                self.journal.push(row);
            }
        }
        self.catch_up();

        let row_at = |pointer| (pointer != END).then_some(pointer);
        let first = row_at(self.heads[bucket_of(sought)]);
        successors(first, |&row| row_at(self.links[row as usize].next))
            .find(|&row| self.keys[row as usize] == sought)
            .map(Id::first_at)
    }
}
