//! Reads a whole update before any of it is applied, so that a bad one changes nothing.

use std::ops::Range;

use pagemark::Entity;

use super::{ids::Encoded, sinks::Sinks};
use crate::{
    ReceiveError::{self, Damaged},
    listing::Kind,
    wire::{Action, PartHead},
};

/// A kind, and its value unless that was removed.
pub(super) type Part<'a> = (Kind, Option<Encoded<'a>>);

/// What a record is about. Its numbers are the server's.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Resource,
    Patch(u32),
    Whole(Entity),
    Gone(u32),
}

pub(super) struct Update<'a> {
    pub records: Vec<(Subject, Range<usize>)>,
    /// Within a record, each comes after those that it requires.
    pub parts: Vec<Part<'a>>,
}

impl<'a> Update<'a> {
    pub fn read(mut input: &'a [u8], sinks: &Sinks) -> Result<Self, ReceiveError> {
        let (mut records, mut parts, mut previous) = (Vec::new(), Vec::new(), 0);
        while !input.is_empty() {
            let (key, action) = Action::take(&mut input, previous)?;
            previous = key;
            let subject = subject(key.checked_sub(sinks.resources.len()), action).ok_or(Damaged)?;
            let (start, mut has_more) = (parts.len(), action.has_parts());
            while has_more {
                let head = PartHead::take(&mut input)?;
                has_more = !head.is_last;
                let fits = match sinks.resources.get(key) {
                    Some(&kind) => head.kind == kind,
                    None => sinks.resources.binary_search(&head.kind).is_err(),
                };
                let listed = sinks
                    .kinds
                    .get(usize::from(head.kind))
                    .filter(|_| fits)
                    .ok_or(Damaged)?;
                let value = head.format.map(|format| {
                    let len = listed.sink.measure(format, input);
                    let len = len.map_err(|reason| ReceiveError::Value {
                        name: listed.name,
                        reason,
                    })?;
                    let bytes = input.split_off(..len).ok_or(Damaged)?;
                    Ok(Encoded { format, bytes })
                });
                parts.push((head.kind, value.transpose()?));
            }
            // A type requires all that its requirements do, and those themselves.
            parts[start..]
                .sort_by_key(|part: &Part| sinks.kinds[usize::from(part.0)].required.len());
            records.push((subject, start..parts.len()));
        }
        Ok(Self { records, parts })
    }
}

/// `index` is `None` for a resource.
fn subject(index: Option<usize>, action: Action) -> Option<Subject> {
    let Some(index) = index else {
        return (action == Action::Patch).then_some(Subject::Resource);
    };
    let index = u32::try_from(index).ok()?;
    Some(match action {
        Action::Patch => Subject::Patch(index),
        Action::Gone => Subject::Gone(index),
        Action::Whole { generation, .. } => Subject::Whole(Entity::try_from_bits(
            u64::from(index) << 32 | u64::from(generation),
        )?),
    })
}
