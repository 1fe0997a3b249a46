//! The components and the app that the tests share.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::{TransformPlugin, components::*};
use pagemark::{
    all as pm,
    snapshot::{Registry, Schema},
};
use pagemark_bevy::{PagemarkPlugin, Simulation, Twins};
use serde::{Deserialize, Serialize};

#[derive(pm::Component, Clone)]
#[component(transient)]
pub struct InView;

/// A whole number, so that sums of them are exact.
#[derive(pm::Component, Clone, Serialize, Deserialize)]
#[component(change = "indexed", history)]
pub struct Place(pub f32);

#[derive(pm::Component, Clone, Serialize, Deserialize)]
#[component(change = "indexed", history)]
pub struct Colour(pub u32);

/// What a `Colour` becomes in Bevy.
#[derive(Component, Debug, PartialEq)]
pub struct Paint(pub u32);

/// Bevy code puts this on twins and on entities of its own.
#[derive(Component, Debug, PartialEq)]
pub struct Sticker(pub u32);

pub struct Saved;

impl Schema for Saved {
    fn register(types: &mut impl Registry) {
        types.component::<Place>("place");
        types.component::<Colour>("colour");
        types.component::<pm::Name>("name");
        types.component::<pm::Disabled>("disabled");
        types.relationship::<pm::ChildOf>("parent");
    }
}

pub type Plugin = PagemarkPlugin<pm::With<InView>>;

pub fn transform(place: &Place) -> Transform {
    Transform::from_xyz(place.0, 0.0, 0.0)
}

/// A plugin with an empty schedule and no conversions.
pub fn bare_plugin() -> Plugin {
    Plugin::new(pm::Schedule::default)
}

pub fn plugin() -> Plugin {
    (bare_plugin().convert(transform)).convert(|colour: &Colour| Paint(colour.0))
}

pub struct Game {
    pub app: App,
}

impl Game {
    pub fn new() -> Self {
        Self::with(plugin())
    }

    pub fn with(plugin: impl bevy_app::Plugin) -> Self {
        let mut app = App::new();
        app.add_plugins((TransformPlugin, plugin));
        Self { app }
    }

    pub fn update(&mut self) {
        self.app.update();
    }

    pub fn bevy(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn sim(&mut self) -> &mut pm::World {
        self.bevy().resource_mut::<Simulation>().into_inner()
    }

    pub fn spawn_seen(&mut self, place: f32) -> pm::Entity {
        self.sim().spawn((Place(place), InView)).id()
    }

    pub fn spawn_child(&mut self, parent: pm::Entity, place: f32) -> pm::Entity {
        let child = (Place(place), InView, pm::ChildOf(parent));
        self.sim().spawn(child).id()
    }

    pub fn show(&mut self, source: pm::Entity) {
        self.sim().entity_mut(source).insert(InView);
    }

    pub fn hide(&mut self, source: pm::Entity) {
        self.sim().entity_mut(source).remove::<InView>();
    }

    pub fn try_twin(&self, source: pm::Entity) -> Option<Entity> {
        self.app.world().resource::<Twins>().get(source)
    }

    #[track_caller]
    pub fn twin(&self, source: pm::Entity) -> Entity {
        self.try_twin(source).expect("it has a twin")
    }

    #[track_caller]
    pub fn get<T: Component>(&self, source: pm::Entity) -> Option<&T> {
        self.app.world().get(self.twin(source))
    }

    #[track_caller]
    pub fn edit_twin(&mut self, source: pm::Entity) -> EntityWorldMut<'_> {
        let twin = self.twin(source);
        self.bevy().entity_mut(twin)
    }

    #[track_caller]
    pub fn global_x(&self, source: pm::Entity) -> f32 {
        let global = self.get::<GlobalTransform>(source);
        global.expect("it has a transform").translation().x
    }

    #[track_caller]
    pub fn parent(&self, source: pm::Entity) -> Option<Entity> {
        self.get::<ChildOf>(source).map(ChildOf::parent)
    }

    #[track_caller]
    pub fn children(&self, source: pm::Entity) -> Vec<Entity> {
        (self.get::<Children>(source)).map_or(Vec::new(), |it| it.to_vec())
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.app.world().get_entity(entity).is_ok()
    }

    pub fn count<T: Component>(&mut self) -> usize {
        self.bevy().query::<&T>().iter(self.bevy()).count()
    }

    pub fn save_and_load(&mut self) -> pm::World {
        let mut file = Vec::new();
        self.sim().save::<Saved>(&mut file).unwrap();
        pm::World::load::<Saved>(&file[..]).unwrap()
    }
}
