//! A bad network between the server and one bot: it loses, delays and counts their packets.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::options::Options;

/// Bytes of UDP payload, lost ones included.
#[derive(Default)]
struct Traffic {
    from_server: AtomicUsize,
    from_bot: AtomicUsize,
}

pub struct Link {
    /// What the bot takes for the server's address.
    pub address: SocketAddr,
    traffic: Arc<Traffic>,
}

impl Link {
    /// Starts a thread that lasts as long as the process, so packets flow during a long tick too.
    pub fn start(server: SocketAddr, options: &Options) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = socket.local_addr()?;
        let (loss, lag) = (options.loss, Duration::from_millis(options.lag.into()));
        let traffic = Arc::<Traffic>::default();
        let counted = Arc::clone(&traffic);
        thread::spawn(move || relay(&socket, server, loss, lag, &counted).expect("a link failed"));
        Ok(Self { address, traffic })
    }

    /// The bytes so far from the server, and from the bot.
    pub fn bytes(&self) -> [usize; 2] {
        [&self.traffic.from_server, &self.traffic.from_bot].map(|bytes| bytes.load(Relaxed))
    }
}

fn relay(
    socket: &UdpSocket,
    server: SocketAddr,
    loss_percent: u32,
    lag: Duration,
    traffic: &Traffic,
) -> io::Result<()> {
    // Known from its first packet.
    let mut bot = None;
    // When each packet is due, and where.
    let mut in_flight = VecDeque::<(Instant, SocketAddr, Vec<u8>)>::new();
    let mut buffer = [0; 1500];
    loop {
        let now = Instant::now();
        while let Some((_, to, packet)) = in_flight.pop_front_if(|(due, ..)| *due <= now) {
            socket.send_to(&packet, to)?;
        }
        socket.set_read_timeout(in_flight.front().map(|&(due, ..)| due - now))?;
        let (length, from) = match socket.recv_from(&mut buffer) {
            Ok(received) => received,
            Err(error) => match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted => continue,
                _ => return Err(error),
            },
        };
        let (to, bytes) = if from == server {
            (bot, &traffic.from_server)
        } else if from == *bot.get_or_insert(from) {
            (Some(server), &traffic.from_bot)
        } else {
            continue;
        };
        bytes.fetch_add(length, Relaxed);
        if let Some(to) = to
            && fastrand::u32(..100) >= loss_percent
        {
            in_flight.push_back((Instant::now() + lag, to, buffer[..length].to_vec()));
        }
    }
}
