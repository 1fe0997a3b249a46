//! A bad network between the server and one bot: it loses, delays and counts their packets.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use crate::options::Options;

pub struct Link {
    socket: UdpSocket,
    server: SocketAddr,
    /// Known from its first packet.
    bot: Option<SocketAddr>,
    loss_percent: u32,
    lag: Duration,
    /// When each packet is due, and where.
    in_flight: VecDeque<(Instant, SocketAddr, Vec<u8>)>,
    pub bytes_from_server: usize,
    pub bytes_from_bot: usize,
}

impl Link {
    pub fn new(server: SocketAddr, options: &Options) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            socket,
            server,
            bot: None,
            loss_percent: options.loss,
            lag: Duration::from_millis(options.lag.into()),
            in_flight: VecDeque::new(),
            bytes_from_server: 0,
            bytes_from_bot: 0,
        })
    }

    /// What the bot takes for the server's address.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Takes in the packets that have come, and passes on those that are due.
    pub fn relay(&mut self) -> io::Result<()> {
        let now = Instant::now();
        let mut buffer = [0; 1500];
        loop {
            let (length, from) = match self.socket.recv_from(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                received => received?,
            };
            let to = if from == self.server {
                self.bytes_from_server += length;
                self.bot
            } else if from == *self.bot.get_or_insert(from) {
                self.bytes_from_bot += length;
                Some(self.server)
            } else {
                None
            };
            if let Some(to) = to
                && fastrand::u32(..100) >= self.loss_percent
            {
                self.in_flight
                    .push_back((now + self.lag, to, buffer[..length].to_vec()));
            }
        }
        while let Some((_, to, packet)) = self.in_flight.pop_front_if(|(due, ..)| *due <= now) {
            self.socket.send_to(&packet, to)?;
        }
        Ok(())
    }
}
