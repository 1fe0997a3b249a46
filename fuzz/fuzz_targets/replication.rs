//! Reads the input as messages, which get valid checksums and go to both a client and its server.
#![no_main]

#[path = "../../integrations/net/tests/replication/game.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod game;
#[path = "../../integrations/net/tests/replication/hostile.rs"]
mod hostile;
#[path = "../../integrations/net/tests/replication/link.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod link;

pagemark_tests::check_layouts!();

libfuzzer_sys::fuzz_target!(|messages: &[u8]| {
    hostile::play(messages);
});
