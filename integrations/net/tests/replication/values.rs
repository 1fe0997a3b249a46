//! Types that a format without names gets wrong, and schemas that are refused.

use std::{collections::HashMap, fmt::Debug, marker::PhantomData};

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use pagemark_net::{Replica, Replicator, SendError};
use pagemark_tests::panic_message;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{game::*, link::Net};

#[derive(Component, Serialize, Deserialize)]
struct Holder<T: Send + Sync + 'static>(T);

struct Holding<T>(PhantomData<T>);

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Schema for Holding<T> {
    fn register(types: &mut impl Registry) {
        types.component::<Holder<T>>("held");
        types.component::<A>("a");
    }
}

#[track_caller]
fn check_arrives<T>(values: &[T])
where
    T: Serialize + DeserializeOwned + Clone + Debug + PartialEq + Send + Sync + 'static,
{
    let mut net = Net::<Holding<T>>::showing_all();
    for value in values.iter().chain(values) {
        let entity = net.world.spawn((Holder(value.clone()), A(7))).id();
        net.tick();
        assert_eq!(&net.clients[0].get::<Holder<T>>(entity).unwrap().0, value);
        assert_eq!(net.clients[0].get(entity), Some(&A(7)));
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    #[serde(skip)]
    Secret,
    Glad,
    Sad,
    Sore(u8),
}

#[test]
fn variants_after_a_skipped_one_arrive_as_themselves() {
    check_arrives(&[
        vec![Mood::Calm],
        vec![Mood::Glad],
        vec![Mood::Glad, Mood::Sad],
        vec![Mood::Sore(1)],
    ]);
}

#[test]
fn fields_after_a_skipped_one_arrive_in_their_places() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Purse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        gold: Option<u8>,
        debt: (u8, u8),
    }
    check_arrives(&[None, Some(1)].map(|gold| Purse { gold, debt: (0, 5) }));
}

#[test]
fn what_needs_a_self_describing_format_arrives() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "shape")]
    enum Tagged {
        Ball { radius: f32 },
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u32),
        Text(String),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        rest: HashMap<String, u8>,
    }
    let radius = f32::INFINITY;
    check_arrives(&[None, Some(Tagged::Ball { radius })]);
    check_arrives(&[Untagged::Number(1), Untagged::Text("one".into())]);
    check_arrives(&[Flat {
        rest: [("a".into(), 1)].into(),
    }]);
    check_arrives(&[(Some(None::<u8>), u128::MAX, HashMap::from([((1, 'x'), ())]))]);
}

#[test]
fn a_value_that_cannot_be_written_holds_back_its_whole_entity() {
    let mut net = Net::<Holding<Mood>>::showing_all();
    let entity = net.world.spawn((Holder(Mood::Calm), A(1))).id();
    net.tick();
    net.world
        .entity_mut(entity)
        .insert((Holder(Mood::Secret), A(2)));
    net.tick();
    let [error @ SendError::Value { .. }] = net.replicator.errors() else {
        panic!()
    };
    assert!(
        error
            .to_string()
            .starts_with("cannot send `held` of entity 0v1: "),
        "{error}"
    );
    assert_eq!(net.clients[0].get(entity), Some(&A(1)));
    net.world.entity_mut(entity).insert(Holder(Mood::Calm));
    net.tick();
    assert_eq!(net.clients[0].get(entity), Some(&A(2)));
}

#[test]
fn an_entity_goes_though_the_next_with_its_index_is_held_back() {
    let mut net = Net::<Holding<Mood>>::showing_all();
    let old = net.world.spawn(A(1)).id();
    net.tick();
    net.world.despawn(old);
    let new = net.world.spawn((Holder(Mood::Secret), A(2))).id();
    assert_eq!(old.index(), new.index());
    net.tick();
    assert_eq!(net.clients[0].world.entity_count(), 0);
    net.world.entity_mut(new).insert(Holder(Mood::Calm));
    net.tick();
    assert_eq!(net.clients[0].get(new), Some(&A(2)));
}

#[test]
fn an_untracked_type_and_a_repeated_name_are_refused() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(change = "none")]
    struct Quiet;
    impl Schema for Quiet {
        fn register(types: &mut impl Registry) {
            types.component::<Self>("quiet");
        }
    }
    struct Twice;
    impl Schema for Twice {
        fn register(types: &mut impl Registry) {
            types.component::<A>("same");
            types.component::<B>("same");
        }
    }
    assert!(panic_message(Replicator::<Quiet>::new).contains("Quiet` is untracked"));
    assert!(panic_message(Replicator::<Twice>::new).contains("`same` twice"));
    assert!(panic_message(Replica::<Twice>::new).contains("`same` twice"));
}
