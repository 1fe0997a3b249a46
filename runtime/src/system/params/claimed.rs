//! The whole world as a parameter.
#![expect(
    unsafe_code,
    reason = "turns a system's claim into a borrow of the world"
)]

use crate::{
    system::{Claim, Claims, ParamState, ReadOnlySystemParam, Run, SystemParam, Unavailable},
    world::World,
};

struct Whole;

impl ReadOnlySystemParam for &World {}

impl<'w> SystemParam for &'w World {
    type Static = &'static World;
    type Item<'a> = &'a World;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w> {
        Whole
    }
}

// SAFETY: it claims to read everything.
unsafe impl ParamState<&'static World> for Whole {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        claims.add("&World", Claim::ReadWorld);
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<&'a World, Unavailable> {
        // SAFETY: the claim keeps all writers away.
        Ok(unsafe { run.world().whole() })
    }
}

impl<'w> SystemParam for &'w mut World {
    type Static = &'static mut World;
    type Item<'a> = &'a mut World;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w> {
        Whole
    }
}

// SAFETY: it claims to write everything.
unsafe impl ParamState<&'static mut World> for Whole {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        claims.add("&mut World", Claim::WriteWorld);
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<&'a mut World, Unavailable> {
        // SAFETY: under this claim the pointer is valid for writes, and nothing else uses it.
        Ok(unsafe { &mut *run.world.as_ptr() })
    }
}
