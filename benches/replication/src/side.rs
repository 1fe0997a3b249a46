//! What the benchmark asks of each library.

/// The values of an entity's two replicated components.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub position: [f32; 3],
    pub health: u32,
}

/// What a client sees, both whole and as a difference, so that each library takes the form it wants.
pub struct View<E> {
    pub whole: Vec<E>,
    pub entered: Vec<E>,
    pub left: Vec<E>,
}

/// A server, its clients, and a link between them that loses and delays nothing.
///
/// A tick is the game's edits, then `serve`, `deliver`, `apply` and `acknowledge`.
pub trait Side: 'static {
    /// An id in the server's world.
    type Entity: Copy;

    /// Starts a server with an empty world.
    fn new() -> Self;

    /// Connects a client that sees everything until [`Side::show`] is called. They count from 0.
    fn connect(&mut self);

    fn spawn(&mut self, unit: Unit) -> Self::Entity;

    fn despawn(&mut self, entity: Self::Entity);

    fn write(&mut self, entity: Self::Entity, position: [f32; 3]);

    fn show(&mut self, client: usize, view: &View<Self::Entity>);

    /// The server's tick: reads the acknowledgements, and hands messages to the transport.
    fn serve(&mut self);

    /// Carries the messages to the clients, and returns their bytes without any packet's header.
    fn deliver(&mut self) -> usize;

    /// Has every client apply what it was sent.
    fn apply(&mut self);

    /// Carries the clients' answers to the server, and ends the frame in every world.
    fn acknowledge(&mut self);

    /// Whether the server has held something back for a later tick.
    fn has_backlog(&self) -> bool;

    fn on_server(&self, entity: Self::Entity) -> Option<Unit>;

    fn on_client(&self, client: usize, entity: Self::Entity) -> Option<Unit>;

    /// How many entities with a position are in a client's world.
    fn count_on_client(&mut self, client: usize) -> usize;

    /// The heap of the server, its world included.
    fn server_bytes(self) -> usize;
}
