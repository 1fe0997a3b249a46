//! The renderer's copy of the city, which learns only of what was extracted.

use pagemark::prelude::Entity;

/// What it takes to draw one entity.
#[derive(Clone, Copy, PartialEq)]
pub struct Instance {
    pub entity: Entity,
    pub position: [f32; 3],
    pub heading: f32,
    pub mesh: u32,
}

/// Instances, sorted by entity.
#[derive(PartialEq)]
pub struct Scene(Vec<Instance>);

impl Scene {
    pub fn new(mut instances: Vec<Instance>) -> Self {
        instances.sort_by_key(|instance| instance.entity);
        Self(instances)
    }

    pub fn update(&mut self, changed: &[Instance]) -> Result<(), String> {
        for instance in changed {
            let slot = self
                .0
                .binary_search_by_key(&instance.entity, |known| known.entity)
                .map_err(|_| format!("{:?} was never extracted as new", instance.entity))?;
            self.0[slot] = *instance;
        }
        Ok(())
    }
}
