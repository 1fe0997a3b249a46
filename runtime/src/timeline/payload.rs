//! An event of any type, stored in place if it is small.
#![expect(unsafe_code, reason = "stores values of a type known only at run time")]

use std::{
    any::type_name,
    cell::UnsafeCell,
    marker::PhantomData,
    mem::{self, MaybeUninit},
};

use super::{Event, access::At};

/// The cell allows for events with interior mutability.
type Room = UnsafeCell<MaybeUninit<[u64; 3]>>;

struct Methods {
    name: fn() -> &'static str,
    present: unsafe fn(&Room, &mut At<'_, false>),
    past: unsafe fn(&Room, &mut At<'_, true>),
    drop: Option<unsafe fn(&mut Room)>,
}

/// Invariant: `room` holds a live value of the type that `methods` are for, which is `Send`.
pub(super) struct Payload {
    methods: &'static Methods,
    room: Room,
}

/// The event `E`, stored as itself or in a box.
struct Stored<E>(PhantomData<E>);

impl<E: Event> Stored<E> {
    const FITS: bool = size_of::<E>() <= size_of::<Room>() && align_of::<E>() <= align_of::<Room>();

    const METHODS: Methods = Methods {
        name: type_name::<E>,
        // SAFETY: these are called on a payload of `E`.
        present: |room, at| unsafe { Self::get(room) }.run(at),
        // SAFETY: as above.
        past: |room, at| unsafe { Self::get(room) }.run(at),
        drop: if Self::FITS && !mem::needs_drop::<E>() {
            None
        } else {
            Some(Self::drop)
        },
    };

    /// # Safety
    /// `room` holds an `E`.
    #[inline(always)]
    unsafe fn get(room: &Room) -> &E {
        // SAFETY: by the caller's word, and `FITS` says how it is stored.
        unsafe {
            if Self::FITS {
                &*room.get().cast::<E>()
            } else {
                &*room.get().cast::<Box<E>>()
            }
        }
    }

    /// # Safety
    /// `room` holds an `E`, and is not used again.
    unsafe fn drop(room: &mut Room) {
        // SAFETY: as in `get`.
        unsafe {
            if Self::FITS {
                room.get().cast::<E>().drop_in_place();
            } else {
                room.get().cast::<Box<E>>().drop_in_place();
            }
        }
    }
}

impl Payload {
    #[inline]
    pub fn new<E: Event>(event: E) -> Self {
        let room = Room::new(MaybeUninit::uninit());
        // SAFETY: the room is large and aligned enough for what is written.
        unsafe {
            if Stored::<E>::FITS {
                room.get().cast::<E>().write(event);
            } else {
                room.get().cast::<Box<E>>().write(Box::new(event));
            }
        }
        Self {
            methods: &Stored::<E>::METHODS,
            room,
        }
    }

    pub fn name(&self) -> &'static str {
        (self.methods.name)()
    }

    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.methods.drop.is_some()
    }

    #[inline]
    pub fn run_in_present(&self, at: &mut At<'_, false>) {
        // SAFETY: the invariant.
        unsafe { (self.methods.present)(&self.room, at) }
    }

    pub fn run_in_past(&self, at: &mut At<'_, true>) {
        // SAFETY: the invariant.
        unsafe { (self.methods.past)(&self.room, at) }
    }
}

impl Drop for Payload {
    #[inline]
    fn drop(&mut self) {
        if let Some(drop) = self.methods.drop {
            // SAFETY: the invariant, and this is the last use.
            unsafe { drop(&mut self.room) }
        }
    }
}
