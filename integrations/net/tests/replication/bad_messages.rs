//! Messages that are damaged, too large or of another schema.

use pagemark::snapshot::{Registry, Schema};
use pagemark_net::{CHANNEL, ReceiveError};
use pagemark_tests::for_each_seed;

use crate::{game::*, hostile, link::Net};

#[test]
fn each_damaged_message_is_an_error_and_disconnects_its_sender() {
    let (_, real) = hostile::scene();
    for place in 0..real.len() {
        let mut flipped = real.clone();
        flipped[place] ^= 1 << (place % 8);
        for message in [flipped, real[..place].to_vec()] {
            let mut net = Net::<Game>::new(1);
            net.server.send_message(0, CHANNEL, message.clone());
            net.clients[0].connection.send_message(CHANNEL, message);
            net.carry();
            net.send();
            assert!(!net.server.is_connected(0));
            for _ in 0..2 {
                assert_eq!(net.clients[0].receive(), Err(ReceiveError::Damaged));
            }
            assert_eq!(net.clients[0].world.entity_count(), 0);
        }
    }
}

#[test]
fn a_message_that_is_too_large_is_an_error_and_disconnects_its_sender() {
    let mut net = Net::<Game>::new(1);
    let message = vec![0; (4 << 20) + 1];
    net.server.send_message(0, CHANNEL, message.clone());
    net.clients[0].connection.send_message(CHANNEL, message);
    (0..100).for_each(|_| net.carry());
    net.send();
    assert!(!net.server.is_connected(0));
    assert_eq!(net.clients[0].receive(), Err(ReceiveError::TooLarge));
}

struct OnlyA<const VERSION: u32>;

impl<const VERSION: u32> Schema for OnlyA<VERSION> {
    const VERSION: u32 = VERSION;

    fn register(types: &mut impl Registry) {
        types.component::<A>("a");
    }
}

#[test]
fn both_sides_learn_of_another_schema_whichever_speaks_first() {
    fn check<S: Schema, C: Schema>(client_is_first: bool) {
        let mut net = Net::<S, C>::new(1);
        if client_is_first {
            net.clients[0].receive().unwrap();
            net.carry();
        }
        net.send();
        net.carry();
        assert_eq!(net.clients[0].receive(), Err(ReceiveError::OtherSchema));
        net.carry();
        net.send();
        assert!(!net.server.is_connected(0));
    }
    for client_is_first in [false, true] {
        check::<Game, OnlyA<0>>(client_is_first);
        check::<OnlyA<0>, OnlyA<1>>(client_is_first);
    }
}

#[test]
fn a_value_of_another_type_is_named_and_nothing_is_applied() {
    struct AIsText;
    impl Schema for AIsText {
        fn register(types: &mut impl Registry) {
            types.component::<Text>("a");
        }
    }
    let mut net = Net::<OnlyA<0>, AIsText>::showing_all();
    net.world.spawn_batch([A(0), A(100)]).count();
    net.send();
    net.carry();
    assert!(matches!(
        net.clients[0].receive(),
        Err(ReceiveError::Value { name: "a", .. })
    ));
    assert_eq!(net.clients[0].world.entity_count(), 0);
}

#[test]
fn no_message_with_a_valid_checksum_makes_either_side_panic() {
    let (_, real) = hostile::scene();
    for_each_seed(1, |mut rng| {
        let mut taken = 0;
        for _ in 0..200 {
            let mut input = [&real[8..], &[0xFE], &real[8..]].concat();
            input[0] = rng.u8(..2);
            for _ in 0..rng.usize(1..4) {
                let place = rng.usize(..input.len());
                input[place] = if rng.bool() { rng.u8(..) } else { rng.u8(..8) };
            }
            taken += usize::from(hostile::play(&input));
        }
        assert!((5..195).contains(&taken), "{taken}");
    });
}
