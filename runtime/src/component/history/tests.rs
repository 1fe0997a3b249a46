//! Wrong links and wrong types, given to the safe interface of kept values.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{FieldsHeader, SideHistory};
use crate::component::{Component, change::Untracked, reclaim::Outbox};

#[derive(Debug, PartialEq)]
struct Value<const TYPE: u8>(u8);

impl<const TYPE: u8> Component for Value<TYPE> {
    type Tracking = Untracked;
}

#[test]
fn a_side_history_refuses_other_types_and_forgotten_links() {
    let (mut history, mut head) = (SideHistory::new::<Value<0>>(), FieldsHeader::new(0, 0));
    history.keep(&mut head, 7, Some(Value::<0>(3)));
    let link = head.header.link;
    let node = history.follow(link).unwrap();
    assert_eq!((node.header.owner, node.whole()), (7, Some(&Value::<0>(3))));

    let mut refuses = |call: &dyn Fn(&mut SideHistory)| {
        assert!(catch_unwind(AssertUnwindSafe(|| call(&mut history))).is_err());
    };
    refuses(&|history| _ = history.follow(link).unwrap().whole::<Value<1>>());
    refuses(&|history| _ = history.replaced_mut::<Value<1>>(link));
    refuses(&|history| _ = history.target::<Value<1>>(&mut { head }));
    refuses(&|history| history.keep(&mut { head }, 7, Some(Value::<1>(3))));
    refuses(&|history| history.swap(link, &mut Value::<0>(4)));

    history.mark(1);
    history.forget_before(1, &mut Outbox::default());
    assert!(history.follow(link).is_none());
    assert!(history.replaced_mut::<Value<0>>(link).is_none());
}
