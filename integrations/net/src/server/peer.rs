//! What the server keeps for one client.

use std::cmp::Ordering;

use pagemark::Entity;
use renet::{Bytes, ClientId, RenetServer};

use super::{
    backlog::Backlog,
    ledger::{Ledger, Tick},
    pacing::Pacing,
    records::Records,
    viewers::Viewers,
};
use crate::{
    CHANNEL, ReceiveError,
    channel::DEFAULT_BUDGET,
    wire::{self, HEADER, Key, Tag},
};

#[derive(PartialEq)]
pub(super) enum View {
    All,
    /// Ascending, and each once.
    These(Vec<Entity>),
}

impl View {
    /// What the client should have at `key`.
    fn wanted(&self, ledger: &Ledger, key: Key) -> Option<Entity> {
        match self {
            Self::These(shown) if key >= ledger.resources => ledger.slots[key]
                .entity
                .filter(|entity| shown.binary_search(entity).is_ok()),
            _ => ledger.shown_to_all(key),
        }
    }

    pub fn named(&self) -> &[Entity] {
        match self {
            Self::All => &[],
            Self::These(shown) => shown,
        }
    }
}

pub(super) struct Peer {
    id: ClientId,
    pub view: View,
    /// The view from the next `send` on, if it is another.
    pub next_view: Option<View>,
    pub backlog: Backlog,
    pub pacing: Pacing,
    /// Under `View::All`, the last tick whose touches are sent or in the backlog.
    heard: Tick,
    has_started: bool,
    has_spoken: bool,
    /// The channel's free bytes before the first update, until renet has had that acknowledged.
    room_before_start: Option<usize>,
    /// Whether the last update left keys waiting.
    is_midway: bool,
}

impl Peer {
    pub fn new(id: ClientId, ledger: &Ledger) -> Self {
        let mut backlog = Backlog::default();
        backlog.unvisited = 0..ledger.resources;
        Self {
            id,
            view: View::These(Vec::new()),
            next_view: None,
            backlog,
            pacing: Pacing::new(DEFAULT_BUDGET),
            heard: ledger.tick,
            has_started: false,
            has_spoken: false,
            room_before_start: None,
            is_midway: false,
        }
    }

    pub fn forget(&self, viewers: &mut Viewers) {
        for &entity in self.view.named() {
            viewers.remove(entity, self.id);
        }
    }

    /// Reads the client's messages.
    pub fn listen(
        &mut self,
        server: &mut RenetServer,
        fingerprint: u32,
        ledger: &Ledger,
        viewers: &mut Viewers,
    ) -> Result<(), ReceiveError> {
        while let Some(message) = server.receive_message(self.id, CHANNEL) {
            match wire::open(&message, fingerprint)? {
                (Tag::Hello, []) if self.has_spoken => self.restart(ledger, viewers),
                // If the client has connected again since the last `send`, the start went to the connection before.
                (Tag::Hello, []) if self.has_started => {
                    let reminder = wire::seal(wire::begin(), fingerprint, Tag::Started);
                    server.send_message(self.id, CHANNEL, reminder);
                }
                (Tag::Hello, []) => {}
                (Tag::Applied, mut body) => self.pacing.note_applied(wire::take_number(&mut body)?),
                _ => return Err(ReceiveError::Damaged),
            }
            self.has_spoken = true;
        }
        Ok(())
    }

    /// Starts again for a new `Replica` on the same connection.
    fn restart(&mut self, ledger: &Ledger, viewers: &mut Viewers) {
        self.forget(viewers);
        let old = std::mem::replace(self, Self::new(self.id, ledger));
        self.next_view = Some(old.next_view.unwrap_or(old.view));
        self.pacing.budget = old.pacing.budget;
    }

    /// Goes over to `next_view`. The ledger must still be at the last tick.
    pub fn change_view(&mut self, ledger: &Ledger, viewers: &mut Viewers) {
        let Some(new) = self.next_view.take() else {
            return;
        };
        let old = std::mem::replace(&mut self.view, new);
        self.heard = ledger.tick;
        let (new, backlog) = (&self.view, &mut self.backlog);
        let compare = |backlog: &mut Backlog, key, held: Option<Entity>| {
            if held != new.wanted(ledger, key) {
                backlog.add(key, held.map(|_| ledger.tick));
            }
        };
        let both_name = old != View::All && *new != View::All;
        for_each_difference(old.named(), new.named(), |entity, is_new| {
            if is_new {
                viewers.add(entity, self.id, ledger);
            } else {
                viewers.remove(entity, self.id);
            }
            // An entity that is not in the ledger is sent when it gets there.
            if both_name && ledger.slot(entity).is_some() {
                compare(backlog, ledger.key(entity), (!is_new).then_some(entity));
            }
        });
        if both_name {
            return;
        }
        // The keys of resources that are unvisited stay so.
        let unvisited = backlog.unvisited.clone();
        let entities = ledger.resources..ledger.slots.len();
        backlog.unvisited = unvisited.start.min(entities.start)..entities.start;
        if *new == View::All && old.named().is_empty() && backlog.has_only_unvisited() {
            backlog.unvisited.end = entities.end;
        } else {
            for key in entities {
                let held = old.wanted(ledger, key);
                compare(backlog, key, held.filter(|_| !unvisited.contains(&key)));
            }
        }
    }

    /// Under `View::All`, puts the touches of the ledger's tick in the backlog, unless they are dealt with.
    pub fn hear(&mut self, ledger: &Ledger) {
        if self.view != View::All || std::mem::replace(&mut self.heard, ledger.tick) == ledger.tick
        {
            return;
        }
        let mut touches = &ledger.touches[..];
        if !self.has_started && self.backlog.has_only_unvisited() {
            // The client has nothing, so its join can take in the new keys too.
            self.backlog.unvisited = 0..ledger.slots.len();
            touches = &[];
        }
        for touch in touches {
            self.backlog
                .add(touch.key, ledger.held_under_show_all(touch));
        }
    }

    /// Sends at most one update.
    pub fn send(&mut self, records: &mut Records<'_>, server: &mut RenetServer) {
        let ledger = records.ledger;
        let is_due = self.pacing.begin_tick();
        // The client must be told when it has everything, even by an empty update.
        let may_keep_quiet = self.has_started && !self.is_midway;
        let is_level =
            may_keep_quiet && self.backlog.len() == 0 && self.backlog.has_only_unvisited();
        if is_level && (self.view != View::All || ledger.touches.is_empty()) {
            return;
        }
        let room = server.channel_available_memory(self.id, CHANNEL);
        // Until the client shows that it is connected, there must be pauses: see `RESEND_TIME`.
        self.room_before_start
            .take_if(|before| self.has_spoken || room >= *before);
        let may_send = is_due && self.room_before_start.is_none() && room >= self.pacing.budget;
        let common = (may_send && is_level).then(|| records.common(self.pacing.budget));
        let message = if let Some(common) = common.flatten() {
            self.heard = ledger.tick;
            common
        } else {
            self.hear(ledger);
            let message = may_send.then(|| self.take_from_backlog(records, room));
            let Some(message) = message.flatten() else {
                return;
            };
            message
        };
        if message.len() > HEADER || !may_keep_quiet {
            if !std::mem::replace(&mut self.has_started, true) {
                self.room_before_start = Some(room);
            }
            self.pacing.note_sent(message.len());
            server.send_message(self.id, CHANNEL, message);
        }
    }

    /// An update with the front of the backlog, unless it would be longer than `room`.
    fn take_from_backlog(&mut self, records: &mut Records<'_>, room: usize) -> Option<Bytes> {
        let mut draft = records.draft();
        let wanted = |ledger: &Ledger, key| self.view.wanted(ledger, key);
        let progress = self
            .backlog
            .write(&mut draft, self.pacing.budget, records, wanted);
        if draft.bytes.len() > room {
            return None;
        }
        self.backlog.advance(progress);
        self.is_midway = self.backlog.len() > 0;
        let tag = match (self.has_started, self.is_midway) {
            (false, _) => Tag::Start,
            (true, true) => Tag::Partial,
            (true, false) => Tag::Update,
        };
        Some(records.seal(draft, tag))
    }
}

/// Visits what is in just one of two ascending lists, with whether that is `new`.
fn for_each_difference(
    mut old: &[Entity],
    mut new: &[Entity],
    mut visit: impl FnMut(Entity, bool),
) {
    while let ([before, old_rest @ ..], [after, new_rest @ ..]) = (old, new) {
        match before.cmp(after) {
            Ordering::Equal => (old, new) = (old_rest, new_rest),
            Ordering::Less => {
                visit(*before, false);
                old = old_rest;
            }
            Ordering::Greater => {
                visit(*after, true);
                new = new_rest;
            }
        }
    }
    old.iter().for_each(|&entity| visit(entity, false));
    new.iter().for_each(|&entity| visit(entity, true));
}
