//! Random programs, against plain models and against twins that never branched.

mod actors;
mod edit;
mod polling;
mod schedules;
mod script;
mod store;
mod travel;
mod witnesses;
