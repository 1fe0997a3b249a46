//! Clones of an entity, or of a tree.
//!
//! All ids are handed out and all values copied before any is inserted. So each field can be mapped
//! whichever clone it names, no hook can disturb the originals meanwhile, and a panic in a `Clone` leaves nothing.

use std::{any::TypeId, fmt, marker::PhantomData};

use super::Edit;
use crate::{
    base::{
        entity::{Entity, EntityHashMap},
        panics::FirstPanic,
    },
    component::SortSources,
    storage::{
        ColumnType, Copied,
        bundle::{Bundle, Effects},
        list_bundle,
    },
    world::{EntityWorldMut, Flush, World},
};

/// The mode of an [`EntityClonerBuilder`] in which every component is cloned unless it is denied.
#[derive(Debug)]
#[non_exhaustive]
pub struct OptOut;

/// The mode of an [`EntityClonerBuilder`] in which only the allowed components are cloned.
#[derive(Debug)]
#[non_exhaustive]
pub struct OptIn;

/// Says what to clone. See [`EntityWorldMut::clone_and_spawn_with_opt_out`].
pub struct EntityClonerBuilder<'w, Filter> {
    rules: &'w mut CloneRules,
    filter: PhantomData<Filter>,
}

impl<Filter> EntityClonerBuilder<'_, Filter> {
    /// Whether to clone the entity's descendants too, along each `linked_spawn` relationship that is `Clone`.
    pub fn linked_cloning(&mut self, linked_cloning: bool) -> &mut Self {
        self.rules.is_linked = linked_cloning;
        self
    }

    fn list<B: Bundle>(&mut self) -> &mut Self {
        (self.rules.listed).extend(list_bundle::<B>().iter().map(|ty| ty.id));
        self
    }
}

impl EntityClonerBuilder<'_, OptOut> {
    /// Leaves out the components of `B`, and those that require one of them.
    pub fn deny<B: Bundle>(&mut self) -> &mut Self {
        self.list::<B>()
    }
}

impl EntityClonerBuilder<'_, OptIn> {
    /// Clones the components of `B`, and those that they require.
    pub fn allow<B: Bundle>(&mut self) -> &mut Self {
        self.list::<B>()
    }
}

impl<Filter> fmt::Debug for EntityClonerBuilder<'_, Filter> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("EntityClonerBuilder")
            .field("linked_cloning", &self.rules.is_linked))
        .finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(crate) struct CloneRules {
    listed: Vec<TypeId>,
    /// Whether the listed types are the wanted ones.
    is_opt_in: bool,
    is_linked: bool,
}

impl CloneRules {
    pub fn new<Filter: 'static>(config: impl FnOnce(&mut EntityClonerBuilder<'_, Filter>)) -> Self {
        let mut rules = Self {
            is_opt_in: TypeId::of::<Filter>() == TypeId::of::<OptIn>(),
            ..Self::default()
        };
        config(&mut EntityClonerBuilder {
            rules: &mut rules,
            filter: PhantomData,
        });
        rules
    }

    /// Keeps those of an entity's types that are wanted, and `links`.
    fn select(&self, types: &mut Vec<ColumnType>, links: impl Iterator<Item = TypeId> + Clone) {
        let is_listed = |id: TypeId| self.listed.contains(&id);
        if self.is_opt_in {
            let allowed = types.iter().filter(|ty| is_listed(ty.key().id));
            let also = Vec::from_iter(allowed.flat_map(ColumnType::required_types).chain(links));
            types.retain(|ty| is_listed(ty.key().id) || also.contains(&ty.key().id));
        } else if !self.listed.is_empty() {
            let is_denied =
                |ty: &ColumnType| is_listed(ty.key().id) || ty.required_types().any(is_listed);
            types.retain(|ty| links.clone().any(|link| link == ty.key().id) || !is_denied(ty));
        }
    }
}

/// One entity to clone.
struct Node {
    original: Entity,
    clone: Entity,
    /// The relationship by which it was reached, and the clone that its own will name.
    link: Option<(TypeId, Entity)>,
}

/// What is needed where an entity is reached along more than one relationship.
#[derive(Default)]
struct Crossings {
    /// By original, the relationships after the first.
    links: EntityHashMap<Vec<TypeId>>,
    /// The clones whose sources are not filled in the order of their list, each with that order.
    orders: Vec<(Entity, SortSources, Vec<Entity>)>,
}

impl World {
    /// Gives the empty entity `clone` the components of `original`. If a `Clone` panics, it is despawned.
    pub(crate) fn clone_onto(&mut self, original: Entity, clone: Entity, rules: &CloneRules) {
        let mut nodes = vec![Node {
            original,
            clone,
            link: None,
        }];
        let (mut clones, mut panic) = (
            EntityHashMap::from([(original, clone)]),
            FirstPanic::default(),
        );
        let mut crossings = Crossings::default();
        let values = panic.catch(|| {
            if rules.is_linked {
                crossings = self.add_descendants(&mut nodes, &mut clones, rules);
            }
            let mut types = Vec::new();
            Vec::from_iter(nodes.iter().map(|node| {
                self.list_wanted(node, &crossings, rules, &mut types);
                types.retain(ColumnType::is_clone);
                self.storage.copy_values(node.original, &types, &mut clones)
            }))
        });
        match values {
            Some(values) => self.fill_clones(&nodes, values, crossings, &mut panic),
            None => nodes
                .iter()
                .rev()
                .for_each(|node| _ = self.despawn_then(node.clone, Flush::Later)),
        }
        panic.resume();
    }

    fn list_wanted(
        &self,
        node: &Node,
        crossings: &Crossings,
        rules: &CloneRules,
        types: &mut Vec<ColumnType>,
    ) {
        types.clear();
        self.storage.list_types(node.original, types);
        let first = node.link.map(|(relationship, _)| relationship);
        let others = crossings.links.get(&node.original).into_iter().flatten();
        rules.select(types, others.copied().chain(first));
    }

    /// Goes breadth first, so a parent is filled before its children, and siblings in their order.
    fn add_descendants(
        &mut self,
        nodes: &mut Vec<Node>,
        clones: &mut EntityHashMap<Entity>,
        rules: &CloneRules,
    ) -> Crossings {
        let mut crossings = Crossings::default();
        let (mut next, mut types, mut sources) = (0, Vec::new(), Vec::new());
        while let Some(node) = nodes.get(next) {
            self.list_wanted(node, &crossings, rules, &mut types);
            let (original, parent) = (node.original, node.clone);
            for ty in &types {
                let Some((relationship, sort)) = ty.linked_relationship() else {
                    continue;
                };
                self.storage.list_linked(original, ty, &mut sources);
                let mut is_crossed = false;
                for &original in &sources {
                    let is_reached = clones.contains_key(&original);
                    if is_reached {
                        is_crossed = true;
                        crossings
                            .links
                            .entry(original)
                            .or_default()
                            .push(relationship);
                    } else if self.storage.directory().locate(original).is_some() {
                        let (clone, link) =
                            (self.spawn_quietly(None, ()).0, Some((relationship, parent)));
                        clones.insert(original, clone);
                        nodes.push(Node {
                            original,
                            clone,
                            link,
                        });
                    }
                }
                if is_crossed {
                    let order = sources.iter().filter_map(|it| clones.get(it).copied());
                    crossings.orders.push((parent, sort, order.collect()));
                }
                sources.clear();
            }
            next += 1;
        }
        crossings
    }

    /// The commands of the hooks must not take back the ids of the clones that are still empty.
    fn fill_clones(
        &mut self,
        nodes: &[Node],
        values: Vec<Vec<Copied>>,
        crossings: Crossings,
        panic: &mut FirstPanic,
    ) {
        let (home, hold) = (self.id, usize::from(nodes.len() > 1));
        self.pending.unspawned += hold;
        for (node, values) in nodes.iter().zip(values) {
            panic.catch(|| self.fill_clone(node, values));
            // A command may have put another world here.
            if self.id != home {
                return;
            }
        }
        self.pending.unspawned -= hold;
        // As commands, so that they come after those that list the sources.
        for (target, sort, order) in crossings.orders {
            (self.own_queue().0).push(move |world, _| sort(world, target, &order));
            panic.catch(|| self.flush_implicitly());
        }
    }

    /// The commands of earlier hooks may have done anything to the clones.
    fn fill_clone(&mut self, node: &Node, mut values: Vec<Copied>) {
        let (entity, directory) = (node.clone, self.storage.directory());
        let Some(location) = directory.locate(entity) else {
            return;
        };
        if node
            .link
            .is_some_and(|(_, parent)| directory.locate(parent).is_none())
        {
            self.despawn(entity);
            return;
        }
        values.retain(|value| !self.storage.has(value.ty(), entity, location));
        let (gained, mut edit) = (values.len(), Edit::new(self, entity));
        edit.members.extend(values.iter().map(Copied::ty));
        edit.change(|storage, _, now| storage.insert_copies(entity, values, now));
        edit.finish_gain(gained, Effects::new(), Flush::Now);
    }
}

impl EntityWorldMut<'_> {
    /// Spawns an entity with a clone of each component of this one that is `Clone`, and returns it.
    ///
    /// The clone has the same parent and no children. An `#[entities]` field that names this entity names
    /// the clone there. Hooks and observers run as for an insert. This entity's own observers are not cloned.
    ///
    /// # Panics
    /// If the entity is gone. If a `Clone` panics, no clone is left.
    #[track_caller]
    pub fn clone_and_spawn(&mut self) -> Entity {
        self.clone_by(&CloneRules::default())
    }

    /// Like [`clone_and_spawn`](Self::clone_and_spawn), but `config` can leave components out, and
    /// take descendants in.
    #[track_caller]
    pub fn clone_and_spawn_with_opt_out(
        &mut self,
        config: impl FnOnce(&mut EntityClonerBuilder<'_, OptOut>),
    ) -> Entity {
        self.clone_by(&CloneRules::new(config))
    }

    /// Like [`clone_and_spawn`](Self::clone_and_spawn), with only the components that `config` allows.
    #[track_caller]
    pub fn clone_and_spawn_with_opt_in(
        &mut self,
        config: impl FnOnce(&mut EntityClonerBuilder<'_, OptIn>),
    ) -> Entity {
        self.clone_by(&CloneRules::new(config))
    }

    #[track_caller]
    fn clone_by(&mut self, rules: &CloneRules) -> Entity {
        let original = self.as_readonly().id();
        self.world_scope(|world| {
            let (clone, _) = world.spawn_quietly(None, ());
            world.clone_onto(original, clone, rules);
            clone
        })
    }
}
