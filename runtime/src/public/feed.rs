//! What changed, for code that follows a world from outside its systems, as a network server does.
//! In a system, use [`changes`](crate::changes).

pub use crate::derived::feeds::{ComponentFeed, FeedRead, ResourceFeed};
