//! The renet channel, and the limits that keep it from filling, since a full one disconnects its client.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, SendType};

/// The channel that replication uses in both directions. Every other id is the game's.
pub const CHANNEL: u8 = 3;

/// No message is longer, and so no entity or resource can be.
pub(crate) const MAX_MESSAGE: usize = 4 << 20;

/// The server waits while a client has this many messages, or this many bytes, that it has not applied.
pub(crate) const WINDOW_MESSAGES: usize = 256;
pub(crate) const WINDOW_BYTES: usize = 2 << 20;

/// A window, one message beyond it, and renet's rounding of each message up to whole slices. It fits
/// twice, because a restart opens a new window while the old one may be unread.
const CHANNEL_BYTES: usize = 2 * (WINDOW_BYTES + MAX_MESSAGE + WINDOW_MESSAGES * 1_200);

/// Four fifths of renet's bytes for a tick, which leaves some for the game and for packets that are sent again.
pub(crate) const DEFAULT_BUDGET: usize = 48_000;

/// Renet's default. renetcode 2.0.0 repeats the last packet of its handshake only after 250 ms in which it has sent
/// nothing else. With a shorter time here, a client that lost that packet would never connect.
const RESEND_TIME: Duration = Duration::from_millis(300);

/// Renet's default configuration, with its three [`DefaultChannel`](renet::DefaultChannel)s left to the
/// game, and [`CHANNEL`] after them. Both the server and its clients need it.
///
/// You may add channels, and change `available_bytes_per_tick`. Keep the memory of
/// [`CHANNEL`], and keep it reliable and ordered.
#[must_use]
pub fn connection_config() -> ConnectionConfig {
    let channel = ChannelConfig {
        channel_id: CHANNEL,
        max_memory_usage_bytes: CHANNEL_BYTES,
        send_type: SendType::ReliableOrdered {
            resend_time: RESEND_TIME,
        },
    };
    // Renet serves the channels in order, so a large join cannot hold up the game's own messages.
    let mut config = ConnectionConfig::default();
    config.server_channels_config.push(channel.clone());
    config.client_channels_config.push(channel);
    config
}
