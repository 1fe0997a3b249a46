//! Sockets in memory that delay, lose and reorder packets.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use pagemark::rollback::ggrs::{Message, NonBlockingSocket};

pub struct Network {
    random: Rng,
    now: u64,
    /// Each packet takes up to this many steps, so later ones overtake it.
    pub delay: u64,
    pub loss_percent: u8,
    in_flight: Vec<Packet>,
}

struct Packet {
    due: u64,
    from: usize,
    to: usize,
    message: Message,
}

impl Network {
    /// It is perfect at first.
    pub fn new(random: Rng) -> Rc<RefCell<Self>> {
        Rc::new(RefCell::new(Self {
            random,
            now: 0,
            delay: 0,
            loss_percent: 0,
            in_flight: Vec::new(),
        }))
    }

    pub fn step(&mut self) {
        self.now += 1;
    }
}

/// A network, and an address on it.
pub struct Socket(pub Rc<RefCell<Network>>, pub usize);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let network = &mut *self.0.borrow_mut();
        if network.random.u8(..100) >= network.loss_percent {
            network.in_flight.push(Packet {
                due: network.now + network.random.u64(..=network.delay),
                from: self.1,
                to,
                message: message.clone(),
            });
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Network { now, in_flight, .. } = &mut *self.0.borrow_mut();
        (in_flight.extract_if(.., |packet| packet.to == self.1 && packet.due <= *now))
            .map(|packet| (packet.from, packet.message))
            .collect()
    }
}
