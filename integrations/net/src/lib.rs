//! Replicates a [`pagemark`] world from a server to its clients, on [`renet`]. The server pays for what
//! changed and is seen.
//!
//! ```
//! use pagemark::all::*;
//! use pagemark::snapshot::{Registry, Schema};
//! use pagemark_net::{Replica, Replicator, connection_config, renet::RenetServer};
//!
//! struct Game;
//!
//! impl Schema for Game {
//!     fn register(types: &mut impl Registry) {
//!         types.component::<Name>("name");
//!     }
//! }
//!
//! let (mut world, mut server) = (World::new(), RenetServer::new(connection_config()));
//! let mut client = server.new_local_client(7);
//! let hero = world.spawn(Name::new("hero")).id();
//!
//! let mut replicator = Replicator::<Game>::new();
//! replicator.show_all(7);
//! replicator.send(&mut world, &mut server);
//! server.process_local_client(7, &mut client)?; // a transport does this
//!
//! let (mut client_world, mut replica) = (World::new(), Replica::<Game>::new());
//! replica.receive(&mut client_world, &mut client)?;
//! let local = replica.local(hero).unwrap();
//! assert_eq!(client_world.get::<Name>(local).unwrap().as_str(), "hero");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod channel;
mod client;
mod errors;
mod listing;
mod server;
mod value;
mod wire;

pub use channel::{CHANNEL, connection_config};
pub use client::Replica;
pub use errors::{ReceiveError, SendError};
pub use renet;
pub use server::Replicator;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/replication.md")]
struct ReplicationPage;
