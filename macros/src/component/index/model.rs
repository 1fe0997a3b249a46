//! What the user declared about one index.

use syn::{Attribute, Expr, Field, Member};

pub(crate) struct Index<'a> {
    pub(crate) attribute: &'a Attribute,
    /// `None` for an index on the whole value.
    pub(super) field: Option<(&'a Field, Member)>,
    /// `None` if the attribute was refused. The key's type is then not judged.
    pub(super) kind: Option<Kind>,
}

pub(super) enum Kind {
    Hashed,
    Ordered,
    Spatial { cell: Box<Expr> },
}
