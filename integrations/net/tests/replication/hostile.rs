//! Gives each side messages that pass the checksum but are otherwise arbitrary. The fuzz target uses this too.

use pagemark::all::*;
use pagemark_net::CHANNEL;

use crate::{game::*, link::Net};

/// A client that has been sent a little of everything, and that message.
pub fn scene() -> (Net<Game>, Vec<u8>) {
    let mut net = Net::<Game>::showing_all();
    let seat = net
        .world
        .spawn((A(1), children![NeedsB(2), Text("text".into())]))
        .id();
    net.world
        .spawn((Names(vec![seat]), SitsOn { seat, weight: 3 }));
    net.world.insert_resource(Score {
        points: 4,
        leader: Some(seat),
    });
    net.send();
    net.carry();
    let message = net.clients[0]
        .connection
        .receive_message(CHANNEL)
        .unwrap()
        .to_vec();
    net.server.send_message(0, CHANNEL, message.clone());
    net.carry();
    net.clients[0].receive().unwrap();
    (net, message)
}

/// `input` is messages without their checksums and fingerprints, each ended by 0xFE. Says whether the client took them all.
pub fn play(input: &[u8]) -> bool {
    let (mut net, real) = scene();
    for tail in input.split(|&byte| byte == 0xFE).take(8) {
        let mut message = [&real[..8], tail].concat();
        let checksum = xxhash_rust::xxh3::xxh3_64(&message[4..]) as u32;
        message[..4].copy_from_slice(&checksum.to_le_bytes());
        net.server.send_message(0, CHANNEL, message.clone());
        net.clients[0].connection.send_message(CHANNEL, message);
    }
    net.carry();
    net.send();

    let client = &mut net.clients[0];
    let result = client.receive();
    for entity in client.world.iter_entities() {
        assert_eq!(
            client.local(client.replica.remote(entity.id()).unwrap()),
            entity.id()
        );
        if let Some(ChildOf(parent)) = entity.get() {
            assert!(
                client
                    .world
                    .get::<Children>(*parent)
                    .unwrap()
                    .contains(&entity.id())
            );
        }
    }
    result.is_ok()
}
