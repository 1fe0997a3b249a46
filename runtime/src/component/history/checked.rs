//! Safe access to kept values. Each link is looked up and each type is compared, so a mistake of the
//! caller's finds nothing or panics.
#![expect(unsafe_code, reason = "gives the values in lanes their types")]

use std::{any::TypeId, borrow::Cow, ptr};

use super::{FieldsHeader, Header, Lane, Link, Period, Projection, Recorder, Serial};
use crate::{
    base::tick::NEVER,
    component::{
        Component,
        change::HistoryTarget,
        reclaim::{Outbox, ValueType},
    },
};

/// A node of a lane that is borrowed for `'a`.
///
/// Invariant: `value` points to a live value of `lane`. That is `field` of the type `of`, or else
/// that type or an `Option` of it.
#[derive(Clone, Copy)]
pub(crate) struct KeptNode<'a> {
    pub link: Link,
    pub header: Header,
    value: *mut u8,
    lane: &'a Lane,
    field: Option<Projection>,
    of: TypeId,
}

impl<'a> KeptNode<'a> {
    /// The node that `link` names, if `recorder` still has it.
    pub fn find(recorder: &'a Recorder, link: Link) -> Option<Self> {
        (recorder.lanes()).find_map(|(lane, field)| Self::in_lane(lane, field, recorder, link))
    }

    fn in_lane(
        lane: &'a Lane,
        field: Option<Projection>,
        of: &Recorder,
        link: Link,
    ) -> Option<Self> {
        lane.follow(link).map(|node| Self {
            link,
            header: node.header,
            value: node.value,
            lane,
            field,
            of: of.value_type(),
        })
    }

    /// The number of the field that it holds, unless it holds the whole value.
    pub fn field(&self) -> Option<usize> {
        self.field.map(|field| field.index())
    }

    /// The whole value, or `None` if the node says that there was none.
    ///
    /// # Panics
    /// If it holds neither a `T` nor an `Option<T>`.
    pub fn whole<T: Component>(&self) -> Option<&'a T> {
        if self.lane.ty().id() == TypeId::of::<T>() {
            // SAFETY: the invariant, and the type was compared.
            return Some(unsafe { &*self.value.cast() });
        }
        assert!(self.lane.ty().id() == TypeId::of::<Option<T>>());
        // SAFETY: as above.
        unsafe { &*self.value.cast::<Option<T>>() }.as_ref()
    }

    /// The value before this node's write, given the value `after` it.
    pub fn before<T: Component + Clone>(self, after: Option<Cow<'a, T>>) -> Option<Cow<'a, T>> {
        let Some(field) = self.field else {
            return self.whole().map(Cow::Borrowed);
        };
        assert!(self.of == TypeId::of::<T>());
        let mut value = after?;
        // SAFETY: by the invariant the node holds this field of a `T`, and `to_mut` is exclusive.
        unsafe { field.copy_into(ptr::from_mut(value.to_mut()).cast(), self.value) };
        Some(value)
    }
}

/// Old values of one type, kept apart from a world's checkpoints. Its user holds the head of each
/// chain, and a node's [`Header::owner`] is a number that the user gives to the writer.
pub(crate) struct SideHistory {
    /// Takes the writes through a `Mut`.
    recorder: Recorder,
    /// Takes what inserts and removals replace, as `Option`s that are moved and not cloned.
    replaced: Lane,
}

impl SideHistory {
    pub fn new<T: Component>() -> Self {
        Self {
            recorder: Recorder::new(ValueType::of_component::<T>(), Period::after(NEVER, 0)),
            replaced: Lane::new(ValueType::of_optional::<T>()),
        }
    }

    /// Where one `Mut<T>` must keep old values: a recorder of `T` with a slot reserved, and `head`.
    /// The pointers are valid until either argument is next used.
    #[inline(always)]
    pub fn target<T: Component>(&mut self, head: &mut FieldsHeader) -> HistoryTarget {
        assert!(self.recorder.value_type() == TypeId::of::<T>());
        self.recorder.reserve_only();
        HistoryTarget {
            header: ptr::from_mut(head).cast(),
            recorder: &raw mut self.recorder,
        }
    }

    /// Puts `old`, which `writer` has replaced, on the chain at `head`.
    #[inline]
    pub fn keep<T: Component>(&mut self, head: &mut FieldsHeader, writer: u32, old: Option<T>) {
        head.header.owner = writer;
        head.header.link = self.replaced.push(head.header, old);
    }

    /// The node that `link` names, unless it is forgotten.
    pub fn follow(&self, link: Link) -> Option<KeptNode<'_>> {
        KeptNode::find(&self.recorder, link)
            .or_else(|| KeptNode::in_lane(&self.replaced, None, &self.recorder, link))
    }

    /// The value of a node that `keep` made. `None` for any other link.
    pub fn replaced_mut<T: Component>(&mut self, link: Link) -> Option<&mut Option<T>> {
        assert!(self.replaced.ty().id() == TypeId::of::<Option<T>>());
        // SAFETY: the node is live, its type was compared, and the result borrows the lane.
        Some(unsafe { &mut *self.replaced.follow(link)?.value.cast() })
    }

    /// Exchanges what a `Mut` kept at `link` with that part of `value`.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn swap<T: Component>(&mut self, link: Link, value: &mut T) {
        let node = KeptNode::find(&self.recorder, link).expect("the write is not forgotten");
        assert!(node.of == TypeId::of::<T>());
        // SAFETY: a recorder's node holds a `T` or this field of one, and `&mut self` makes it ours.
        unsafe {
            match node.field {
                Some(field) => field.swap(ptr::from_mut(value).cast(), node.value),
                None => ptr::swap(value, node.value.cast()),
            }
        }
    }

    fn lanes_mut(&mut self) -> impl Iterator<Item = &mut Lane> {
        self.recorder.lanes_mut().chain([&mut self.replaced])
    }

    /// Gives the present a number, for `forget_before`. The numbers must ascend.
    pub fn mark(&mut self, serial: Serial) {
        self.lanes_mut().for_each(|lane| lane.mark(serial));
    }

    pub fn forget_before(&mut self, serial: Serial, outbox: &mut Outbox) {
        (self.lanes_mut()).for_each(|lane| lane.forget_before(serial, outbox));
    }

    pub fn forget_all(&mut self, outbox: &mut Outbox) {
        self.lanes_mut().for_each(|lane| lane.forget_all(outbox));
    }
}
