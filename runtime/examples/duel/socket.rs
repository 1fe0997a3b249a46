//! A socket for ggrs that only this machine can reach. The one in ggrs listens on every interface.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
};

use pagemark::rollback::ggrs::{Message, NonBlockingSocket};

pub struct Loopback(UdpSocket);

impl Loopback {
    /// Port 0 takes any that is free.
    pub fn bind(port: u16) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, port))?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }

    pub fn port(&self) -> io::Result<u16> {
        Ok(self.0.local_addr()?.port())
    }
}

// A packet that cannot be sent or read is as good as lost, and ggrs sends it again.
impl NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        let packet = bincode::serialize(message).expect("a message is plain data");
        _ = self.0.send_to(&packet, address);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let (mut packet, mut messages) = ([0; 4096], Vec::new());
        while let Ok((length, sender)) = self.0.recv_from(&mut packet) {
            if let Ok(message) = bincode::deserialize(&packet[..length]) {
                messages.push((sender, message));
            }
        }
        messages
    }
}
