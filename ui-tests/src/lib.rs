//! Programs that must not compile, and their messages.
