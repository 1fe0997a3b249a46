//! Sees the coming ids of a caller's iterator without pulling on it.
//!
//! Pulling early could run the caller's code out of turn, or use up ids that it wants afterwards. So
//! this recognises by their type the iterators that can be read without any effect.
#![expect(unsafe_code, reason = "recognises types that have lifetimes")]

use std::{
    array,
    borrow::Borrow,
    collections::{btree_set, hash_set, vec_deque},
    iter::{Cloned, Copied},
    slice, vec,
};

use super::{Entity, IndexEntities};
use crate::base::memory::ENTRIES_AHEAD;

/// The most ids that [`peek`] shows.
const PEEKED: usize = 2 * ENTRIES_AHEAD;

/// If `$list` is a `$known`, or a `&mut` to one, returns `$answer`, which has it as `$name`. Once
/// compiled, only the arm for the list's type remains.
macro_rules! if_it_is {
    ($list:ident: $I:ty, [$($known:ty),*], $name:ident => $answer:expr) => {$(
        if_it_is!(@exactly $list: $I, $known, $name => {
            let $name: &$known = $name;
            $answer
        });
        if_it_is!(@exactly $list: $I, &mut $known, $name => {
            let $name: &$known = $name;
            $answer
        });
    )*};
    (@exactly $list:ident: $I:ty, $known:ty, $name:ident => $answer:expr) => {
        // The constant test spares the compiler most arms.
        if const { size_of::<$I>() == size_of::<$known>() }
            && typeid::of::<$I>() == typeid::of::<$known>()
        {
            // SAFETY: the types differ at most in lifetimes. Each known type is covariant in those,
            // and is only read, for as long as the list is borrowed.
            let $name = unsafe { &*std::ptr::from_ref($list).cast::<$known>() };
            return $answer;
        }
    };
}

type Slice<'a> = slice::Iter<'a, Entity>;

/// The ids that `list` has left, if it is known to have them side by side.
#[inline(always)]
pub(crate) fn as_slice<I>(list: &I) -> Option<&[Entity]> {
    macro_rules! arrays {
        ($($len:literal)*) => {$(
            if_it_is!(@exactly list: I, array::IntoIter<Entity, $len>, it => Some(it.as_slice()));
        )*};
    }
    if_it_is!(list: I, [Slice<'_>, vec::IntoIter<Entity>, vec::Drain<'_, Entity>], it => {
        Some(it.as_slice())
    });
    if_it_is!(list: I, [IndexEntities<'_>], it => it.as_slice());
    // Each length is a type of its own. An array that is borrowed is a slice, whatever its length.
    arrays!(8 9 10 11 12 13 14 15 16 20 24 32 48 50 64 100 128 256 512 1000 1024);
    None
}

/// Shows the next ids to `see`, if `list` is known to be free to clone and has at least `least` left.
#[inline(always)]
pub(crate) fn peek<I>(list: &I, least: usize, see: impl FnOnce(&[Entity])) {
    if_it_is!(
        list: I,
        [
            Copied<Slice<'_>>,
            Cloned<Slice<'_>>,
            IndexEntities<'_>,
            vec_deque::Iter<'_, Entity>,
            btree_set::Iter<'_, Entity>,
            hash_set::Iter<'_, Entity>
        ],
        it => if it.len() >= least { show_first(it.clone(), see) }
    );
}

#[inline(never)]
fn show_first(ids: impl Iterator<Item: Borrow<Entity>>, see: impl FnOnce(&[Entity])) {
    let (mut first, mut len) = ([Entity::PLACEHOLDER; PEEKED], 0);
    for (slot, id) in first.iter_mut().zip(ids) {
        *slot = *id.borrow();
        len += 1;
    }
    see(&first[..len]);
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashSet, VecDeque};

    use super::*;

    fn peeked<I>(list: &I, least: usize) -> Option<Vec<Entity>> {
        let mut seen = as_slice(list).map(|ids| ids[..ids.len().min(PEEKED)].to_vec());
        peek(list, least, |ids| seen = Some(ids.to_vec()));
        seen
    }

    /// At each step, the ids that were shown are those that then come.
    fn check(mut list: impl Iterator<Item: Borrow<Entity>>) {
        let (mut shown, mut came) = (Vec::new(), Vec::new());
        loop {
            shown.push(peeked(&list, 0).expect("the type is known"));
            let Some(id) = list.next() else { break };
            came.push(*id.borrow());
        }
        assert_eq!(came.len(), 100);
        for (at, shown) in shown.iter().enumerate() {
            assert_eq!(shown, &came[at..came.len().min(at + PEEKED)]);
        }
    }

    fn ids() -> [Entity; 100] {
        array::from_fn(|at| Entity::new(at as u32 * 37 % 100, 1))
    }

    #[test]
    fn known_lists_show_what_comes_next() {
        let ids = ids();
        let (mut owned, tree) = (ids.to_vec(), BTreeSet::from(ids));
        check(ids.iter());
        check(ids.iter().by_ref());
        check(ids.iter().copied());
        check(ids.iter().cloned().by_ref());
        check(ids.into_iter());
        check(owned.clone().into_iter());
        check(owned.drain(..));
        check(VecDeque::from(ids).iter());
        check(HashSet::from(ids).iter());
        check(tree.iter());
        check(IndexEntities::of_array(&ids));
        check(IndexEntities::of_tree(&tree));
    }

    #[test]
    fn other_iterators_and_short_lists_show_nothing() {
        let ids = ids();
        assert_eq!(peeked(&ids.iter().inspect(|_| panic!()), 0), None);
        assert_eq!(peeked(&ids.iter().rev(), 0), None);
        assert_eq!(peeked(&[1_u64, 2].iter(), 0), None);
        assert_eq!(peeked(&ids.iter().copied(), 101), None);
    }
}
